import { admission } from './admission.js';
import type { Cases } from './case.js';
import { devices } from './devices.js';
import { drains } from './drains.js';
import { ownership } from './ownership.js';
import { preemption } from './preemption.js';
import { updates } from './updates.js';
import { volumes } from './volumes.js';

/** Each topic's answers are in `fixtures/outcomes/TOPIC.json`. */
export const TOPICS: Readonly<Record<string, Cases>> = {
  admission,
  devices,
  drains,
  ownership,
  preemption,
  updates,
  volumes,
};
