import type { Controller } from '../controller.js';
import { attacher, detacher } from '../volumes/attachments.js';
import { binder } from '../volumes/binder.js';
import { ephemeralVolumes } from '../volumes/ephemeral.js';
import { provisioner } from '../volumes/provisioner.js';
import { claimProtection, reclaimer } from '../volumes/reclaim.js';
import { claimGenerator, claimReleaser } from './device-claims.js';
import { deviceTaintEviction } from './device-taints.js';

/** The first that has work runs next. The scheduler runs when none has any, and the kubelets after it. */
export const CONTROLLERS: readonly Controller[] = [
  deviceTaintEviction,
  claimReleaser,
  claimGenerator,
  ephemeralVolumes,
  claimProtection,
  binder,
  provisioner,
  reclaimer,
  detacher,
  attacher,
];
