/** `berth status` against a real API server and controller manager. The tests write what a kubelet would. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Pod } from '../src/api/generated/types.js';
import {
  RolloutResource,
  type StatusChange,
  type StatusResult,
  type WatchStatusOptions,
  watchStatus,
} from '../src/index.js';
import { BERTH, berth } from './support/cli.js';
import { ControlPlane, hasControlPlane } from './support/control-plane.js';
import { container, node } from './support/objects.js';
import { readyPod, waitingPod } from './support/rollouts.js';
import { eventually } from './support/wait.js';

const SETUP = `
{ apiVersion: v1, kind: Namespace, metadata: { name: shop } }
---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: dev, namespace: shop } }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: dev, namespace: shop }
rules: [{ apiGroups: ['', apps], resources: [pods, events, deployments, replicasets], verbs: [list, watch] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: dev, namespace: shop }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: dev }
subjects: [{ kind: ServiceAccount, name: dev, namespace: shop }]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - { name: v1, served: true, storage: true, subresources: { status: {} },
        schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } }`;

describe.skipIf(!hasControlPlane)('berth status on a live cluster', { timeout: 120_000 }, () => {
  let plane: ControlPlane;
  let developer: string;

  beforeAll(async () => {
    plane = await ControlPlane.start({ controllers: true, scheduler: true });
    await plane.apply(SETUP);
    await plane.admin.create(node('a'));
    developer = await plane.kubeconfigFor('dev', 'shop');
  }, 180_000);
  afterAll(() => plane?.stop());

  /** Resolves to its pod, once the scheduler has placed or refused that. */
  async function deploy(name: string, cpu = '10m'): Promise<Pod> {
    const labels = { app: name };
    const template = { metadata: { labels }, spec: { containers: [container({ cpu })] } };
    await plane.admin.create({
      kind: 'Deployment',
      metadata: { name, namespace: 'shop', labels },
      spec: { selector: { matchLabels: labels }, template },
    });
    return eventually(`a pod of ${name}`, async () =>
      (await plane.admin.list('Pod', 'shop')).find(
        ({ metadata, status }) => metadata.labels?.app === name && status?.conditions,
      ),
    );
  }

  const report = (pod: Pod, { status }: Pod) => plane.admin.patch(pod, { status }, 'status');
  const run = (kubeconfig: string, ...args: string[]) =>
    berth(['status', '--kubeconfig', kubeconfig, '-n', 'shop', ...args]);

  /** Takes each step once the one before it has shown. */
  async function follow(
    options: WatchStatusOptions,
    ...steps: [RegExp, () => Promise<unknown>][]
  ): Promise<StatusResult> {
    for await (const change of watchStatus({
      kubeconfig: plane.kubeconfig,
      namespace: 'shop',
      timeoutMs: 100_000,
      ...options,
    })) {
      if (change.type === 'result') {
        expect(steps.map(([pattern]) => pattern)).toEqual([]);
        return change;
      }
      if (steps[0]?.[0].test(JSON.stringify(change))) await steps.shift()?.[1]();
    }
    throw new Error('no result');
  }

  it('follows a rollout to its end', async () => {
    const pod = await deploy('good');
    const result = await follow({ selector: 'app=good' }, [
      /waiting for node a/,
      () => report(pod, readyPod('')),
    ]);
    expect(result).toMatchObject({ state: 'ready', resources: [{ kind: 'Deployment', name: 'good' }] });

    const resource = new RolloutResource({ type: 'deployment', name: 'good', namespace: 'shop' });
    expect(await resource.checkStatus({ kubeconfig: plane.kubeconfig })).toMatchObject({
      code: 'STATUSCHECK_SUCCESS',
    });
  });

  it('stops at the first failure, or tolerates it', async () => {
    const [pod] = await Promise.all([deploy('typo'), deploy('slow')]);
    const targets = ['typo', 'slow'].map((name) => ({ kind: 'deploy', name }));
    const failed = await follow({ targets }, [/typo/, () => report(pod, waitingPod('', 'ErrImagePull'))]);
    expect(failed.resources.map(({ state }) => state)).toEqual(['failed', 'progressing']);

    const recover = () => report(pod, readyPod(''));
    const tolerated = await follow({ targets: targets.slice(0, 1), tolerateFailures: true }, [
      /IMAGE_PULL_ERR/,
      recover,
    ]);
    expect(tolerated.state).toBe('ready');
  });

  it('prints a line for each change only, and gives up at the deadline', async () => {
    await deploy('idle');
    const { status, stdout, stderr } = await run(plane.kubeconfig, 'deploy/idle', '--timeout', '2s');
    expect([status, stdout]).toEqual([1, expect.stringContaining('STATUSCHECK_DEADLINE_EXCEEDED')]);
    const lines = stderr.trim().split('\n');
    expect(lines).toEqual([...new Set(lines)]);
    expect(lines.at(-1)).toMatch(/^shop\/deployment\/idle {2}failed: not ready within 2s/);
  });

  it("gives the engine's reasons for a pod that fits no node", async () => {
    await deploy('huge', '64');
    const { status, stdout } = await run(plane.kubeconfig, 'deploy/huge', '--fail-when-stuck');
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/Insufficient cpu.*needs 64 cpu.*No node like any of these.*Simulated fix/s),
    ]);
  });

  it('is useful with rights to one namespace alone', async () => {
    await report(await deploy('mine'), waitingPod('', 'ErrImagePull', 'manifest unknown'));
    const pull = await berth(['status', 'deploy/mine', '-o', 'json'], { env: { KUBECONFIG: developer } });
    expect(JSON.parse(pull.stdout).resources).toMatchObject([
      { namespace: 'shop', code: 'STATUSCHECK_IMAGE_PULL_ERR' },
    ]);

    await deploy('my-huge', '64');
    const pending = await run(developer, '-l', 'app=my-huge', '--fail-when-stuck');
    expect(pending).toMatchObject({ status: 1, stdout: expect.stringContaining('1 Insufficient cpu.\n') });
    expect(pending.stderr).toMatch(/warning: not allowed to watch .*Node.* across the cluster/);

    expect(await run(developer, 'job/any')).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('forbidden'),
    });
  });

  it('follows a custom resource, by name or by label', async () => {
    await plane.apply(
      '{ apiVersion: example.com/v1, kind: Widget, metadata: { name: w, namespace: shop, labels: { app: w } } }',
    );
    const set = (status: string) => () =>
      plane.admin.request('PATCH', '/apis/example.com/v1/namespaces/shop/widgets/w/status', {
        status: { conditions: [{ type: 'Ready', status }] },
      });
    await set('False')();
    expect((await follow({ selector: 'app=w' }, [/Ready is False/, set('True')])).state).toBe('ready');
    expect((await run(plane.kubeconfig, 'widget/w')).status).toBe(0);
  });

  it('reports Ctrl-C as cancelled', async () => {
    await deploy('interrupted');
    const args = [
      'status',
      'deploy/interrupted',
      '-n',
      'shop',
      '--kubeconfig',
      plane.kubeconfig,
      '-o',
      'jsonl',
    ];
    const child = spawn(process.execPath, [BERTH, ...args]);
    const exit = once(child, 'exit');
    const changes: StatusChange[] = [];
    for await (const line of createInterface({ input: child.stdout })) {
      if (changes.push(JSON.parse(line)) === 1) child.kill('SIGINT');
    }
    expect(changes.at(-1)).toMatchObject({
      type: 'result',
      cancelled: true,
      resources: [{ code: 'STATUSCHECK_USER_CANCELLED' }],
    });
    expect(await exit).toEqual([130, null]);
  });

  it('reports a lost connection, and carries on after it', async () => {
    const pod = await deploy('survivor');
    const result = await follow(
      { targets: [{ kind: 'pod', name: pod.metadata.name }] },
      [/waiting for node a/, () => plane.kill('kube-apiserver')],
      [
        /lost the connection/,
        async () => {
          expect((await run(plane.kubeconfig, 'deploy/survivor')).status).toBe(3);
          await plane.startApiServer();
        },
      ],
      [/connection is back/, () => report(pod, readyPod(''))],
    );
    expect(result.state).toBe('ready');
  });
});
