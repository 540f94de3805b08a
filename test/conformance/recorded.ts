/** The files that hold what Kubernetes answered. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Outcome } from './outcome.js';
import type { Verdict } from './verdicts.js';

function fileOf(topic: string): URL {
  return new URL(`fixtures/outcomes/${topic}.json`, import.meta.url);
}

export function readOutcomes(topic: string): Record<string, Outcome> {
  const file = fileOf(topic);
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Record<string, Outcome>) : {};
}

export function writeOutcomes(topic: string, outcomes: Record<string, Outcome | undefined>): void {
  writeFileSync(fileOf(topic), `${JSON.stringify(outcomes, null, 2)}\n`);
}

export function writeVerdicts(seed: string, verdicts: Record<string, Verdict>): void {
  const lines = Object.entries(verdicts).map(([pod, verdict]) => `"${pod}": ${JSON.stringify(verdict)}`);
  writeFileSync(new URL(`fixtures/verdicts/${seed}.json`, import.meta.url), `{\n${lines.join(',\n')}\n}\n`);
}
