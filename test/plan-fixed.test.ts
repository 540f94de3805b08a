/** `berth plan -o fixed` as a user runs it. */
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { berth } from './support/cli.js';

const MANIFESTS = readFileSync('examples/gpu-update/llm.yaml', 'utf8');
const plan = (input: string, ...flags: string[]) =>
  berth(['plan', '--cluster', 'examples/gpu-update/cluster.yaml', '-f', '-', ...flags], { input });

it('adds the fix to the manifests, says so on standard error, and ends with 0', async () => {
  const { status, stdout, stderr } = await plan(MANIFESTS, '-o', 'fixed');
  const strategy = '  strategy:\n    rollingUpdate:\n      maxSurge: 0\n      maxUnavailable: 1\n';
  expect(stdout).toBe(MANIFESTS.replace('---\n', `${strategy}---\n`));
  expect(stderr).toBe(
    'fixed deployment/llm: maxSurge: 0, maxUnavailable: 1 (finishes; at least 1 of 2 stays ready)\n',
  );
  expect(status).toBe(0);
  expect(await plan(stdout)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Ready/) });
});

it('ends with 1 if a workload stays stuck, with the fixes of the others made', async () => {
  const withoutClaim = MANIFESTS.replace(
    '      nodeSelector:',
    '      volumes: [{name: old, persistentVolumeClaim: {claimName: backup}}]\n$&',
  );
  const { status, stdout, stderr } = await plan(withoutClaim, '-o', 'fixed');
  expect(stdout).toContain('maxSurge: 0');
  expect(stderr).toContain('warning: statefulset/db is still stuck');
  expect(status).toBe(1);
});
