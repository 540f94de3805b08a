/** `berth serve` on a real API server. */
import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { BerthClient, RolloutState } from '../src/grpc.js';
import { ControlPlane, hasControlPlane } from './support/control-plane.js';
import { type Served, serve } from './support/serve.js';
import { eventually } from './support/wait.js';

const machine = (name: string) =>
  `{apiVersion: v1, kind: Node, metadata: {name: ${name}}, status: {allocatable: {cpu: "2", memory: 4Gi, pods: "110"}}}`;

const web = (name: string, cpu: string) => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}}
spec:
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec: {containers: [{name: main, image: "app:1", resources: {requests: {cpu: "${cpu}"}}}]}`;

describe.runIf(hasControlPlane)('a live cluster', () => {
  let plane: ControlPlane;
  let server: Served;
  let client: BerthClient;
  beforeAll(async () => {
    plane = await ControlPlane.start({ controllers: true, scheduler: true, standIns: true });
    await plane.apply(machine('a'));
    server = await serve({ args: ['--kubeconfig', plane.kubeconfig] });
    client = new BerthClient(server.grpc);
  });
  afterAll(async () => {
    client?.close();
    await Promise.all([server?.stop(), plane?.stop()]);
  });

  const service = { labels: ['berth/cpu=1'] };
  const placesOn = (name: string) =>
    eventually(
      `a replica on ${name}`,
      async () => (await client.schedule({ service })).nodes[0]?.id === name,
      50,
    );
  const failsWith = (code: status, which = client) =>
    eventually(
      status[code],
      () =>
        which.schedule({ service }).then(
          () => false as const,
          (error) => error.code === code && error.details,
        ),
      50,
    );

  it('follows nodes as they come, change and go', async () => {
    await placesOn('a');
    await plane.kubectl('cordon', 'a');
    expect(await failsWith(status.RESOURCE_EXHAUSTED)).toContain('1 node(s) were unschedulable');
    await plane.apply(machine('b'));
    await placesOn('b');
    await plane.kubectl('delete', 'node', 'b');
    await failsWith(status.RESOURCE_EXHAUSTED);
    await plane.kubectl('uncordon', 'a');
    await placesOn('a');
  });

  it('streams a rollout until it is ready', async () => {
    await plane.apply(web('late', '3'));
    const states: unknown[] = [];
    for await (const { change } of client.watchStatus({ manifests: web('late', '3') })) {
      if (change.case === 'resource' && states.length === 0) await plane.apply(web('late', '100m'));
      if (change.case === 'resource' || change.case === 'result')
        states.push([change.case, change.value.state]);
    }
    expect(states[0]).toEqual(['resource', RolloutState.PROGRESSING]);
    expect(states.at(-1)).toEqual(['result', RolloutState.READY]);
  });

  it('ends a status stream at its deadline', async () => {
    await plane.apply(web('stuck', '3'));
    const follow = async () => {
      for await (const _ of client.watchStatus({ targets: ['deploy/stuck'] }, { timeoutMs: 1000 }));
    };
    await expect(follow()).rejects.toMatchObject({ code: status.DEADLINE_EXCEEDED });
  });

  it("starts on a cluster that it may not read, and still answers Stellar's calls", async () => {
    await plane.kubectl('create', 'serviceaccount', 'nobody');
    const refused = await serve({ args: ['--kubeconfig', await plane.kubeconfigFor('nobody')] });
    const other = new BerthClient(refused.grpc);
    onTestFinished(async () => {
      other.close();
      expect(await refused.stop('SIGINT')).toBe(0);
    });
    expect(await failsWith(status.UNAVAILABLE, other)).toContain('Berth needs to list nodes and pods');
    expect((await other.schedule({ service, availableNodes: [{ id: 'x' }] })).nodes).toMatchObject([
      { id: 'x' },
    ]);
  });

  it('gives no answer from an outdated copy, and recovers', async () => {
    await plane.kill('kube-apiserver');
    expect(await failsWith(status.UNAVAILABLE)).toContain("can't read its cluster");
    await plane.startApiServer();
    await placesOn('a');
    expect(server.log()).toContain('the cluster can be read again');
  }, 120_000);
});
