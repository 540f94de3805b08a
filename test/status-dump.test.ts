/** `berth status` on a dump of a cluster with a real kubelet. The expected verdicts are model-labelled. */
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import type { StatusResult } from '../src/index.js';
import { berth } from './support/cli.js';

const DUMP = fileURLToPath(new URL('fixtures/status/troubles.json', import.meta.url));
const status = (args: string[], input?: string) => berth(['status', '--cluster', DUMP, ...args], { input });

describe('the verdict', () => {
  let result: StatusResult;
  beforeAll(async () => {
    result = JSON.parse((await status(['-A', '-o', 'json'])).stdout);
  });

  it.each([
    ['healthy', 'ready', 'SUCCESS', '1 of 1 pods ready'],
    ['recovered', 'ready', 'SUCCESS', '1 of 1 pods ready'],
    ['partitioned', 'ready', 'SUCCESS', '1 pod below partition 1'],
    ['as-root', 'failed', 'CONTAINER_CONFIG_ERR', 'runAsUser'],
    ['exits-zero', 'failed', 'CONTAINER_TERMINATED', 'must keep running'],
    ['init-crash', 'failed', 'CONTAINER_TERMINATED', 'init container migrate ended with exit code 3'],
    [
      'sidecar-crash',
      'failed',
      'CONTAINER_RESTARTING',
      'proxy is in CrashLoopBackOff: it ended with exit code 4',
    ],
    ['post-start', 'failed', 'CONTAINER_RESTARTING', 'postStart hook'],
    ['startup-probe', 'failed', 'CONTAINER_RESTARTING', 'Startup probe failed'],
    ['private-image', 'failed', 'IMAGE_PULL_ERR', 'If it is private'],
    ['corrected', 'failed', 'IMAGE_PULL_ERR', 'kubectl -n shop delete pod corrected-0'],
    ['insecure', 'failed', 'ADMISSION_REFUSED', 'created: violates PodSecurity'],
    ['insecure-agent', 'failed', 'ADMISSION_REFUSED', 'created: violates PodSecurity'],
    ['deadline', 'failed', 'JOB_FAILED', 'DeadlineExceeded'],
    ['on-failure', 'failed', 'JOB_FAILED', 'BackoffLimitExceeded'],
    ['too-big', 'failed', 'POD_FAILED', 'OutOfcpu'],
    ['claim-missing', 'progressing', 'FAILED_SCHEDULING', '"nope" not found'],
    ['class-missing', 'progressing', 'FAILED_SCHEDULING', '"fast" not found'],
    ['selector', 'progressing', 'FAILED_SCHEDULING', 'Simulated fix: drop the requirement pool=gpu'],
    ['gate', 'progressing', 'POD_INITIALIZING', 'example.com/lb'],
    ['init-slow', 'progressing', 'POD_INITIALIZING', 'init container wait'],
    ['host-path', 'progressing', 'CONTAINER_CREATING', '/absent is not a directory'],
    ['priority-missing', 'progressing', 'ADMISSION_REFUSED', 'no PriorityClass with name gold'],
    ['scheduler-missing', 'progressing', 'SCHEDULING_PENDING', 'scheduler other has not tried'],
    ['secret-missing', 'progressing', 'CONTAINER_CONFIG_ERR', 'secret "db" not found'],
    ['retrying', 'progressing', 'CONTAINER_TERMINATED', 'exit code 2; the Job tries again'],
    ['suspended', 'progressing', 'PAUSED', 'spec.suspend'],
  ])('on %s is %s, %s', (name, state, code, mention) => {
    const found = result.resources.find((resource) => resource.name === name)!;
    expect(found).toMatchObject({ state, code: `STATUSCHECK_${code}` });
    expect([found.message, ...found.suggestions].join('\n')).toContain(mention);
  });
});

it.each([
  [['deploy/healthy'], 0],
  [['deploy/healthy', 'deployments.apps/gate'], 1],
  [['sts'], 1],
])('%j exits with %i', async (targets, code) => {
  expect((await status(['-n', 'shop', ...targets])).status).toBe(code);
});

it('follows the manifests that have a rollout', async () => {
  const manifests = `
    { apiVersion: v1, kind: Service, metadata: { name: healthy } }\n---
    { apiVersion: apps/v1, kind: Deployment, metadata: { name: healthy, namespace: shop } }`;
  const { stdout } = await status(['-f', '-'], manifests);
  expect(stdout).toBe('✓ shop/deployment/healthy  1 of 1 pods ready\n');
});

it.each([
  [[], 'nothing is selected'],
  [['-l', ''], 'the selector is empty'],
  [['-n', 'shop', '-l', 'app=absent'], 'nothing with a rollout matches app=absent in namespace shop'],
  [['deploy/healthy'], 'deployment/healthy is not found in namespace default; namespace shop has one'],
  [['svc/healthy'], 'a Service has no rollout'],
  [['widget/a'], 'the cluster has no kind "widget"'],
  [['a/b/c'], 'is not KIND/NAME'],
  [['-f', '-'], 'has a rollout'],
  [['-A', '--timeout', '5'], 'is not a duration'],
])('%j is an error, and never a success', async (args, message) => {
  const run = await status(args, '{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }');
  expect(run).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
