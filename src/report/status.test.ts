import pc from 'picocolors';
import { expect, it } from 'vitest';
import { deploymentOf, readyPod, statusOf, waitingPod } from '../../test/support/rollouts.js';
import { changeLine, statusFrame, statusText } from './status.js';

const plain = pc.createColors(false);
const ready = { ...statusOf(deploymentOf(readyPod('a'))), name: 'db' };
const halfway = statusOf(deploymentOf(readyPod('a'), waitingPod('b')));

it('draws a row for each resource that fits the screen', () => {
  expect(statusFrame([ready, halfway], 65_000, { rows: 24, columns: 60 }, plain).split('\n')).toEqual([
    '✓ deployment/db   ████████████  1 of 1 pods ready',
    '⠋ deployment/web  ██████▒▒▒▒▒▒  1 of 2 pods available; pod …',
    '1 of 2 ready after 1m5s',
  ]);
});

it('keeps the unfinished resources on a short screen', () => {
  expect(statusFrame([ready, halfway], 0, { rows: 2, columns: 80 }, plain)).not.toContain('db');
});

it("keeps a cluster's text from steering the terminal or forging a line", () => {
  const status = statusOf(deploymentOf(waitingPod('a', 'ErrImagePull', 'x\u001b[2J\n::error::y')));
  const log = { pod: 'a', container: 'main', lines: ['\u001b[31mred'] };
  expect(statusText({ state: 'failed', resources: [{ ...status, log }] }, plain)).not.toContain('\u001b');
  expect(changeLine(status)).toContain('x\\u001b[2J ::error::y');
});
