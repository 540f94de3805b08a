/** Berth against floors, and against itself on a smaller input. */
import { statSync, writeFileSync } from 'node:fs';
import { writeLargeDump } from './dump.js';
import { deployment, inputOf, machine, onePerHost, range, SHAPES, type ShapeName } from './inputs.js';
import {
  beside,
  type Row,
  save,
  type Timing,
  timeBerth,
  timeNode,
  timePlan,
  timesAsLong,
} from './measure.js';

const NODES = 5000;

/** A dump of the cluster with these objects rolled out. */
function rolledOut(cluster: readonly object[], change: readonly object[]): string {
  const path = save('cluster', cluster);
  const { stdout } = timeBerth(['plan', '--cluster', path, '-f', save('change', change), '-o', 'objects'], {
    runs: 1,
  });
  writeFileSync(path, stdout);
  return path;
}

export function startUp(): Row[] {
  const runs = 21;
  const { cluster, change } = inputOf('basic', 10, 10);
  const plan = timePlan(save('cluster', cluster), save('change', change), 10, runs);
  return [timesAsLong('plan, 10 pods on 10 nodes', plan, 'node -e 0', timeNode(['-e', '0'], { runs }))];
}

export function largestPlan(): Row[] {
  const { cluster, change } = inputOf('basic', NODES, 150_000);
  const files = [save('cluster', cluster), save('change', change)] as const;
  const floor = timeNode([beside('floor.js'), ...files], { runs: 1 });
  return [timesAsLong('plan, 150,000 pods', timePlan(...files, 150_000, 1), 'bare arithmetic', floor)];
}

export async function largestDump(): Promise<Row[]> {
  const dump = await writeLargeDump();
  const plan = timePlan(dump, save('change', [deployment(0, 100)]), 100, 1);
  const name = `plan on a dump of ${Math.round(statSync(dump).size / 1e6)} MB`;
  return [
    timesAsLong(name, plan, 'json-ext parsing it', timeNode([beside('parse-only.js'), dump], { runs: 1 })),
  ];
}

export function growth(): Row[] {
  const install = (shape: ShapeName, pods: number): Timing => {
    const { cluster, change } = inputOf(shape, NODES, pods);
    return timePlan(save('cluster', cluster), save('change', change), pods);
  };
  const update = (replicas: number): Timing => {
    const dump = rolledOut(range(NODES).map(machine), [deployment(0, replicas)]);
    return timePlan(dump, save('change', [deployment(0, replicas, undefined, 'app:2')]), replicas);
  };
  return [
    ...(Object.keys(SHAPES) as ShapeName[]).map((shape) =>
      timesAsLong(`plan, 15,000 pods, ${shape}`, install(shape, 15_000), '1,500 pods', install(shape, 1500)),
    ),
    timesAsLong('update of 10,000 replicas', update(10_000), '1,000 replicas', update(1000)),
  ];
}

/** One replica on each node of a pool, so that the update's extra pod has nowhere to go. */
export function fixes(): Row[] {
  const replicas = 1000;
  const demands = (app: string, index: number) => ({
    ...onePerHost(app, index),
    nodeSelector: { 'topology.kubernetes.io/zone': 'zone-0' },
  });
  const version = (image: string) => {
    const { spec, ...rest } = deployment(0, replicas, demands, image);
    return {
      ...rest,
      spec: { ...spec, strategy: { rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } } },
    };
  };
  const dump = rolledOut(range(NODES).map(machine), [version('app:1')]);
  const plan = ['plan', '--cluster', dump, '-f', save('change', [version('app:2')]), '-o', 'json'];
  const repaired = timeBerth(plan, { status: 1 });
  const { workloads } = JSON.parse(repaired.stdout) as { workloads: { fixes: unknown[] }[] };
  if (!workloads[0]?.fixes.length) throw new Error('the stuck update got no fix');
  return [
    timesAsLong(
      'stuck update with its fixes',
      repaired,
      'with --no-fixes',
      timeBerth([...plan, '--no-fixes'], { status: 1 }),
    ),
  ];
}

export function audit(): Row[] {
  const { cluster, change } = inputOf('mixed', 500, 5000);
  const dump = rolledOut(cluster, change);
  const plan = timePlan(dump, save('change', [deployment(change.length, 5)]), 5);
  return [
    timesAsLong(
      'audit, 1,000 workloads on 500 nodes',
      timeBerth(['audit', '--cluster', dump, '-o', 'json']),
      'one plan',
      plan,
    ),
  ];
}
