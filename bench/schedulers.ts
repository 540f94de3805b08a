/** Berth against kube-scheduler, on 5,000 pods and 5,000 nodes of a real control plane. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BERTH } from '../test/support/cli.js';
import { ControlPlane } from '../test/support/control-plane.js';
import { Daemon } from '../test/support/daemon.js';
import { eventually, unusedPort } from '../test/support/wait.js';
import { type Input, inputOf, type ShapeName } from './inputs.js';
import { type Row, save, spent, timePlan } from './measure.js';

const NODES = 5000;
const PODS = 5000;
const PATIENCE_SECONDS = 1800;

type Start = (plane: ControlPlane) => Promise<{ readMetrics: () => Promise<string>; daemon?: Daemon }>;

const startPeer: Start = async (plane) => ({ readMetrics: await plane.startScheduler() });

const startBerth: Start = async (plane) => {
  const address = `127.0.0.1:${await unusedPort()}`;
  const clientConnection = { kubeconfig: plane.kubeconfig, qps: 5000, burst: 5000 };
  const config = {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    clientConnection,
  };
  const flags = [
    '--scheduler-name',
    'default-scheduler',
    '--scheduler-config',
    plane.write('berth.json', JSON.stringify(config)),
  ];
  const args = [BERTH, 'schedule', ...flags, '--no-leader-elect', '--listen', address];
  const daemon = new Daemon(process.execPath, args, join(plane.folder, 'berth.log'));
  return { daemon, readMetrics: async () => (await fetch(`http://${address}/metrics`)).text() };
};

function metric(text: string, name: RegExp): number {
  return Number(
    text
      .split('\n')
      .find((line) => !line.startsWith('#') && name.test(line))
      ?.split(' ')
      .at(-1),
  );
}

/** Leaves every pod and claim created and pending, with nothing else running. */
async function fill(plane: ControlPlane, { cluster, change }: Input): Promise<void> {
  await Promise.all([...cluster, ...change].map((object) => plane.admin.create(object)));
  await plane.startControllers();
  const allCreated = async (): Promise<boolean> => {
    await sleep(3000);
    const pods = await plane.admin.list('Pod');
    return (
      pods.length === PODS &&
      pods.every(({ spec, status }) => !spec.resourceClaims || status?.resourceClaimStatuses)
    );
  };
  await eventually('the pods and their claims', allCreated, PATIENCE_SECONDS);
  await plane.kill('kube-controller-manager');
  await sleep(3000);
}

async function bindAll(input: Input, start: Start): Promise<{ seconds: number; metrics: string }> {
  const plane = await ControlPlane.start();
  try {
    await fill(plane, input);
    const started = performance.now();
    const { readMetrics, daemon } = await start(plane);
    const allBound = async (): Promise<string | false> => {
      await sleep(400);
      const text = await readMetrics();
      return metric(text, /^scheduler_schedule_attempts_total.*"scheduled"/) >= PODS && text;
    };
    const metrics = await eventually('every pod to be bound', allBound, PATIENCE_SECONDS);
    const seconds = (performance.now() - started) / 1000;
    await daemon?.stop();
    if ((await plane.admin.list('Pod')).some(({ spec }) => !spec.nodeName))
      throw new Error('a pod was counted, but not bound');
    return { seconds, metrics };
  } finally {
    await plane.stop();
  }
}

/** The whole `berth plan` process against only the time that kube-scheduler spends deciding. */
export async function compareSchedulers(shape: ShapeName, { live }: { live: boolean }): Promise<Row[]> {
  const input = inputOf(shape, NODES, PODS);
  const peer = await bindAll(input, startPeer);
  const deciding = metric(peer.metrics, /^scheduler_scheduling_algorithm_duration_seconds_sum/);
  const mebibytes = metric(peer.metrics, /^process_resident_memory_bytes/) / 2 ** 20;
  const plan = timePlan(save('cluster', input.cluster), save('change', input.change), PODS);
  const planning = {
    name: `plan, ${shape}`,
    berth: spent(plan),
    peer: `kube-scheduler deciding: ${spent({ seconds: deciding, mebibytes })}`,
    ratio: `${(deciding / plan.seconds).toFixed(1)}x as fast`,
  };
  if (!live) return [planning];

  const { seconds } = await bindAll(input, startBerth);
  const rate = (time: number): string => `${Math.round(PODS / time)} pods/s`;
  const ratio = `${(peer.seconds / seconds).toFixed(1)}x as fast`;
  return [
    planning,
    {
      name: `schedule, ${shape}`,
      berth: rate(seconds),
      peer: `kube-scheduler: ${rate(peer.seconds)}`,
      ratio,
    },
  ];
}
