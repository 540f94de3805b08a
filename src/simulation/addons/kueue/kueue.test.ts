import { describe, expect, it } from 'vitest';
import { adviceIn, advise, replanned } from '../../../../test/support/advice.js';
import {
  GPU,
  gpuDeployment,
  gpuJob,
  gpuNode,
  gpuNodes,
  gpuPods,
  gpuQuotas,
  jobSet,
  kueueObject,
  lws,
  nodesOf,
  queue,
  queued,
  readiness,
  replicatedJob,
} from '../../../../test/support/operated.js';
import {
  apply,
  applying,
  clusterAtRest,
  object,
  problemKinds,
  problemMessages,
  withMetadata,
} from '../../../../test/support/simulation.js';
import { countCapacity } from '../../../advice/capacity.js';
import { explainPods } from '../../../advice/explain.js';
import { withField } from '../../../api/objects/plain-data.js';
import { simulate } from '../../simulate.js';
import { checkStatus } from '../../../status/check.js';
import type { Plan } from '../../plan.js';

const any = kueueObject('ResourceFlavor', 'any');
const research = (gpus: number, spec: object = {}) => [any, ...queue('research', { any: gpus }, spec)];
const priority = (name: string, value: number) => ({ ...kueueObject('WorkloadPriorityClass', name), value });
const priorities = [priority('low', 1), priority('high', 100)];

describe('quota', () => {
  it('admits in the order of arrival, and says who holds the quota and who is ahead', () => {
    const plan = apply(
      clusterAtRest(...gpuNodes(4), ...research(12)),
      ...['c', 'b', 'a'].map((name) => queued(gpuJob(name, 1, 8))),
    );
    expect(readiness(plan)).toEqual({ c: '1/1', b: '0/1', a: '0/1' });
    expect(plan.workloads[2]!.problems).toMatchObject([
      {
        kind: 'queued',
        position: 2,
        ahead: [{ name: 'b' }],
        obstacles: [{ kind: 'quota', needed: 8, free: 4, most: 12, holders: [{ name: 'c' }] }],
        message: `it waits in queue research, behind job/b: needs 8 ${GPU} of flavor any, and ClusterQueue research has 4 of 12 free, 4 too few (job/c holds 8)`,
      },
    ]);
  });

  it.each([
    ['BestEffortFIFO', '1/1'],
    ['StrictFIFO', '0/1'],
  ])('under %s leaves a small job behind a large one at %s', (queueingStrategy, small) => {
    const cluster = clusterAtRest(
      ...gpuNodes(4),
      ...research(8, { queueingStrategy }),
      queued(gpuJob('large', 2, 8)),
    );
    expect(readiness(apply(cluster, queued(gpuJob('small', 1, 1))))).toEqual({ small });
  });

  it('goes to the next in line when its holder is deleted', () => {
    const cluster = clusterAtRest(
      ...gpuNodes(2),
      ...research(8),
      queued(gpuJob('a', 1, 8)),
      queued(gpuJob('b', 1, 8)),
    );
    expect(readiness(simulate(cluster, { deletions: ['job/a'] }))).toEqual({ a: '0/0', b: '1/1' });
  });

  it('is no room', () => {
    const plan = apply(clusterAtRest(...gpuNodes(1), ...research(64)), queued(gpuJob('train', 2, 8)));
    expect(problemKinds(plan)).toEqual(['quota-without-room', 'pending']);
  });

  it('is asked for anew when a running job grows', () => {
    const cluster = clusterAtRest(...gpuNodes(4), ...research(16));
    const sized = (pods: number) =>
      withField(
        withField(queued(gpuJob('train', pods, 8)), ['spec', 'completions'], 9),
        ['spec', 'parallelism'],
        pods,
      );
    expect(readiness(apply(cluster, sized(2)))).toEqual({ train: '2/2' });
    expect(readiness(apply(cluster, sized(3)))).toEqual({ train: '0/3' });
  });

  it('admits a part of a job that allows it', () => {
    const job = withMetadata(queued(gpuJob('train', 5, 8)), {
      annotations: { 'kueue.x-k8s.io/job-min-parallelism': '2' },
    });
    expect(readiness(apply(clusterAtRest(...gpuNodes(5), ...research(24)), job))).toEqual({ train: '3/3' });
  });

  it('holds what names no queue where the namespace has a default one', () => {
    const cluster = clusterAtRest(...gpuNodes(2), any, ...queue('default', { any: 4 }));
    expect(problemKinds(apply(cluster, gpuJob('train', 1, 8), gpuDeployment('web', 1, 8)))).toEqual([
      'queued',
      'queued',
    ]);
  });

  it.each([
    [{ stopPolicy: 'Hold' }, 'has stopPolicy Hold'],
    [{ namespaceSelector: undefined }, 'leaves out default'],
    [{ resourceGroups: gpuQuotas({ gone: 8 }) }, 'its flavor gone'],
  ])('is closed by %j', (spec, why) => {
    expect(
      problemMessages(
        apply(clusterAtRest(...gpuNodes(1), ...research(8, spec)), queued(gpuJob('train', 1, 1))),
      )[0],
    ).toContain(why);
  });

  it('evicts what runs when its queue is drained', () => {
    const cluster = clusterAtRest(...gpuNodes(1), ...research(8), queued(gpuJob('train', 1, 8)));
    const plan = apply(cluster, research(8, { stopPolicy: 'HoldAndDrain' })[1]!);
    expect([plan.verdict, readiness(plan)]).toEqual(['blocked', { train: '0/1' }]);
  });
});

describe('a cohort', () => {
  const cohortName = 'all';
  it.each([
    [{ nominalQuota: 8 }, { nominalQuota: 16 }, 3],
    [{ nominalQuota: 8, borrowingLimit: 8 }, { nominalQuota: 16 }, 2],
    [{ nominalQuota: 8 }, { nominalQuota: 16, lendingLimit: 8 }, 2],
    [{ nominalQuota: 8 }, { nominalQuota: 16, lendingLimit: 0 }, 1],
  ])('lets a queue with %j beside one with %j run %d pods', (own, other, pods) => {
    const cluster = clusterAtRest(
      ...gpuNodes(4),
      any,
      ...queue('research', { any: own }, { cohortName }),
      ...queue('other', { any: other }, { cohortName }),
    );
    expect(readiness(apply(cluster, queued(gpuDeployment('web', 4, 8))))).toEqual({ web: `${pods}/4` });
  });

  it.each([
    [undefined, '2/4'],
    ['a', '0/4'],
  ])("lends its own quota and its parent's, unless they form a circle (%#)", (grandparent, web) => {
    const cohort = (name: string, parentName?: string) =>
      kueueObject('Cohort', name, { parentName, resourceGroups: gpuQuotas({ any: 8 }) });
    const cluster = clusterAtRest(
      ...gpuNodes(4),
      ...research(0, { cohortName: 'a' }),
      cohort('a', 'b'),
      cohort('b', grandparent),
    );
    expect(readiness(apply(cluster, queued(gpuDeployment('web', 4, 8))))).toEqual({ web });
  });

  it.each([
    ['Never', { mine: '0/1' }],
    ['Any', { mine: '1/1', borrower: '0/2' }],
  ])('gives lent quota back under reclaimWithinCohort: %s', (reclaimWithinCohort, expected) => {
    const cluster = clusterAtRest(
      ...gpuNodes(2),
      ...research(8, { cohortName, preemption: { reclaimWithinCohort } }),
      ...queue('other', { any: 8 }, { cohortName }),
      queued(gpuJob('borrower', 2, 8), 'other'),
    );
    expect(readiness(apply(cluster, queued(gpuJob('mine', 1, 8))))).toEqual(expected);
  });

  it('takes nothing from a queue that stays within its own quota', () => {
    const cluster = clusterAtRest(
      ...gpuNodes(3),
      ...research(8, { cohortName, preemption: { reclaimWithinCohort: 'Any' } }),
      ...queue('other', { any: 8 }, { cohortName }),
      queued(gpuJob('theirs', 1, 8), 'other'),
    );
    expect(readiness(apply(cluster, queued(gpuJob('mine', 2, 8))))).toEqual({ mine: '0/2' });
  });
});

describe('preemption', () => {
  const setting = [
    ...gpuNodes(2),
    ...priorities,
    ...research(12, { preemption: { withinClusterQueue: 'LowerPriority' } }),
  ];

  it('spares a victim that a later one makes needless', () => {
    const cluster = clusterAtRest(
      ...setting,
      queued(gpuJob('tiny', 1, 1)),
      queued(gpuJob('big', 1, 8), 'research', 'low'),
    );
    const plan = apply(cluster, queued(gpuJob('urgent', 1, 8), 'research', 'high'));
    expect(readiness(plan)).toEqual({ urgent: '1/1', big: '0/1' });
    expect(problemMessages(plan)[0]).toMatch(/^it is preempted for job\/urgent, and waits/);
  });

  it('deletes the pods of a Deployment, whose replacements wait', () => {
    const cluster = clusterAtRest(...setting, queued(gpuDeployment('web', 3, 4)));
    expect(readiness(apply(cluster, queued(gpuJob('urgent', 1, 8), 'research', 'high')))).toEqual({
      urgent: '1/1',
      web: '1/3',
    });
  });

  it('leaves an equal alone', () => {
    const cluster = clusterAtRest(...setting, queued(gpuJob('first', 1, 8), 'research', 'high'));
    expect(readiness(apply(cluster, queued(gpuJob('second', 1, 8), 'research', 'high')))).toEqual({
      second: '0/1',
    });
  });
});

describe('flavors', () => {
  const taint = { key: 'spot', effect: 'NoSchedule' };
  const setting = (spec: object, spot: object = { tolerations: [{ key: 'spot', operator: 'Exists' }] }) => [
    gpuNode('fixed', 8, { market: 'fixed' }),
    gpuNode('spot', 8, { market: 'spot' }, { taints: [taint] }),
    kueueObject('ResourceFlavor', 'fixed', { nodeLabels: { market: 'fixed' } }),
    kueueObject('ResourceFlavor', 'spot', { nodeLabels: { market: 'spot' }, ...spot }),
    ...queue('research', { fixed: 0, spot: 8 }, { cohortName: 'all', ...spec }),
    ...queue('other', { fixed: 8 }, { cohortName: 'all' }),
  ];

  it.each([
    [{}, 'fixed'],
    [{ flavorFungibility: { whenCanBorrow: 'TryNextFlavor' } }, 'spot'],
  ])('with %j send the pod to %s', (spec, node) => {
    expect(nodesOf(apply(clusterAtRest(...setting(spec)), queued(gpuJob('train', 1, 8))))).toEqual([node]);
  });

  it("are passed over where the pods don't tolerate their taints or match their labels", () => {
    const job = queued(gpuJob('train', 1, 8, { nodeSelector: { market: 'spot' } }));
    expect(problemMessages(apply(clusterAtRest(...setting({}, { nodeTaints: [taint] })), job))).toEqual([
      "it waits in queue research: flavor fixed has market=fixed, and its pods need market=spot; flavor spot has the taint spot:NoSchedule, which its pods don't tolerate",
    ]);
  });

  it('count when one pod is explained', () => {
    const cluster = clusterAtRest(...setting({}));
    const explained = (gpus: number) =>
      explainPods(
        cluster,
        applying(queued(gpuJob('train', gpus / 8, 8, { nodeSelector: { market: 'spot' } }))),
      ).pods[0]!;
    expect(explained(8).nodes.filter(({ fits }) => fits)).toMatchObject([{ name: 'spot' }]);
    expect(explained(16)).toMatchObject({
      verdict: 'blocked',
      causes: [{ messages: [expect.stringContaining('never has more than 8')] }],
    });
  });
});

describe('a topology', () => {
  const racks = { r1: 1, r2: 3, r3: 2 };
  const setting = (spec: object = {}) => [
    ...Object.entries(racks).flatMap(([rack, count]) =>
      Array.from({ length: count }, (_, index) => gpuNode(`${rack}-${index}`, 8, { rack })),
    ),
    kueueObject('Topology', 'racks', {
      levels: [{ nodeLabel: 'rack' }, { nodeLabel: 'kubernetes.io/hostname' }],
    }),
    kueueObject('ResourceFlavor', 'any', { topologyName: 'racks' }),
    ...queue('research', { any: 100 }, spec),
  ];
  const wants = (force: string, more: object = {}) => ({
    annotations: { [`kueue.x-k8s.io/podset-${force}-topology`]: 'rack', ...more },
  });
  const racksOf = (plan: Plan, name?: string) =>
    nodesOf(plan, name)
      .map((node) => node.slice(0, 2))
      .join();

  it.each([
    ['required', 2, 'r3,r3'],
    ['required', 3, 'r2,r2,r2'],
    ['required', 4, ''],
    ['preferred', 4, 'r1,r2,r2,r2'],
    ['preferred', 7, ''],
  ])('that is %s puts %d pods in %j', (force, pods, expected) => {
    expect(
      racksOf(apply(clusterAtRest(...setting()), queued(gpuJob('train', pods, 8, {}, wants(force))))),
    ).toBe(expected);
  });

  it('keeps slices whole', () => {
    const slices = (pods: number) =>
      queued(
        gpuJob('train', pods, 8, {}, wants('slice-required', { 'kueue.x-k8s.io/podset-slice-size': '2' })),
      );
    expect(racksOf(apply(clusterAtRest(...setting()), slices(4)))).toBe('r2,r2,r3,r3');
    expect(problemKinds(apply(clusterAtRest(...setting()), slices(6)))).toEqual(['queued']);
  });

  it("keeps a group's leader with its workers", () => {
    const pods = gpuPods(8, {}, wants('required', { 'kueue.x-k8s.io/podset-group-name': 'group' }));
    expect(
      racksOf(apply(clusterAtRest(...setting()), queued(lws(1, 3, pods, {}, { leaderTemplate: pods })))),
    ).toBe('r2,r2,r2');
  });

  it("replaces a drained pod within its siblings' rack, or else starts the job elsewhere", () => {
    const drained = (pods: number, node: string) =>
      simulate(clusterAtRest(...setting(), queued(gpuJob('train', pods, 8, {}, wants('required')))), {
        drains: [node],
      });
    expect(racksOf(drained(2, 'r3-0'))).toBe('r2,r2');
    expect(drained(3, 'r2-0').verdict).toBe('blocked');
  });

  it('preempts for room where quota is free', () => {
    const cluster = clusterAtRest(
      ...setting({ preemption: { withinClusterQueue: 'LowerPriority' } }),
      ...priorities,
    );
    apply(cluster, queued(gpuJob('old', 3, 8, {}, wants('required'))));
    const plan = apply(cluster, queued(gpuJob('urgent', 3, 8, {}, wants('required')), 'research', 'high'));
    expect(readiness(plan)).toEqual({ urgent: '3/3', old: '0/3' });
  });
});

describe('the kinds that it admits', () => {
  const statefulSet = (replicas: number, gpus = 8) => ({
    ...queued(gpuDeployment('db', replicas, gpus)),
    kind: 'StatefulSet',
  });
  const member = (name: string) =>
    object(
      'v1',
      'Pod',
      name,
      gpuPods(
        8,
        {},
        {
          name,
          labels: { 'kueue.x-k8s.io/queue-name': 'research', 'kueue.x-k8s.io/pod-group-name': 'pair' },
          annotations: { 'kueue.x-k8s.io/pod-group-total-count': '2' },
        },
      ),
    );
  const ray = object('ray.io/v1', 'RayCluster', 'ray', {
    spec: {
      headGroupSpec: { template: gpuPods(8) },
      workerGroupSpecs: [{ groupName: 'gpu', replicas: 2, template: gpuPods(8) }],
    },
  });

  it.each([
    ['a Deployment pod by pod', queued(gpuDeployment('web', 3, 8)), '2/3'],
    ['a StatefulSet whole', statefulSet(3), '0/3'],
    ['a LeaderWorkerSet group by group', queued(lws(2, 2)), '2/4'],
    [
      'a JobSet whole',
      queued(jobSet([replicatedJob('a', 1, gpuPods(8)), replicatedJob('b', 2, gpuPods(8))])),
      '0/3',
    ],
    ['a RayCluster whole', queued(ray), '0/3'],
  ])('%s', (_, workload, expected) => {
    const under = (gpus: number) => apply(clusterAtRest(...gpuNodes(4), ...research(gpus)), workload);
    expect([Object.values(readiness(under(16))), problemKinds(under(16))]).toEqual([[expected], ['queued']]);
    expect(under(32).verdict).toBe('ready');
  });

  it('a group of pods once all are there', () => {
    const cluster = clusterAtRest(...gpuNodes(2), ...research(16));
    expect(problemMessages(apply(cluster, member('a')))[0]).toContain('fewer than the 2 pods');
    expect(readiness(apply(cluster, member('b')))).toEqual({ a: '1/1', b: '1/1' });
  });

  it('a group that restarts in a drain keeps its quota from one that waits', () => {
    const cluster = clusterAtRest(...gpuNodes(3), ...research(16));
    apply(cluster, queued(lws(1, 2)));
    apply(cluster, queued(gpuJob('next', 1, 8)));
    expect(readiness(simulate(cluster, { drains: ['g2'] }))).toEqual({ llm: '2/2' });
  });

  it.each([
    [statefulSet(2), 'the replicas'],
    [statefulSet(1, 4), 'the resources'],
  ])('refuses a change to a StatefulSet %#', (next, what) => {
    expect(
      problemMessages(apply(clusterAtRest(...gpuNodes(2), ...research(16), statefulSet(1)), next))[0],
    ).toContain(`Kueue refuses to change ${what}`);
  });
});

describe('the verdict is unknown', () => {
  const job = queued(gpuJob('train', 1, 8));
  it('where no ClusterQueue was read', () => {
    expect(apply(clusterAtRest(...gpuNodes(1)), job).verdict).toBe('unknown');
  });

  it('for admission checks, unless the quota is short anyway', () => {
    const checked = (gpus: number) =>
      research(gpus, { admissionChecksStrategy: { admissionChecks: [{ name: 'provisioning' }] } });
    expect([8, 4].map((gpus) => apply(clusterAtRest(...gpuNodes(1), ...checked(gpus)), job).verdict)).toEqual(
      ['unknown', 'blocked'],
    );
  });
});

describe('fixes', () => {
  it.each([
    [
      research(4),
      queued(gpuJob('train', 1, 8)),
      `raise the quota of flavor any in ClusterQueue research to 8 ${GPU}`,
    ],
    [
      research(8),
      queued(gpuDeployment('web', 3, 4)),
      `raise the quota of flavor any in ClusterQueue research to 12 ${GPU}`,
    ],
    [research(8), queued(gpuJob('train', 1, 8), 'reserch'), 'queue research for reserch'],
    [
      research(8),
      queued(
        gpuJob('train', 1, 8, {
          overhead: undefined,
          initContainers: [{ name: 'init', image: 'a', resources: { requests: { cpu: 1 } } }],
        }),
      ),
      'give ClusterQueue research a quota of 128 cpu',
    ],
  ])('%#', (setting, workload, title) => {
    const [existing, change] = [[...gpuNodes(2), ...setting], applying(workload)];
    const [fix] = adviceIn(advise(existing, change)).fixes!;
    expect(fix!.title).toBe(title);
    expect(replanned(fix!, clusterAtRest(...existing), change).verdict).toBe('ready');
  });
});

it('counts copies until the quota runs out', () => {
  const capacity = countCapacity(
    clusterAtRest(...gpuNodes(8), ...research(40)),
    applying(queued(gpuJob('train', 2, 8))),
  );
  expect(capacity).toMatchObject({ copies: 2, runsOut: [`quota on ${GPU}`] });
});

it("gives a waiting job's status in Kueue's words", () => {
  const cluster = clusterAtRest(...gpuNodes(1), ...research(4), queued(gpuJob('train', 1, 8)));
  const conditions = [{ type: 'QuotaReserved', status: 'False', message: 'insufficient unused quota' }];
  const objects = cluster
    .objects()
    .map((each) => (each.kind === 'Workload' ? { ...each, status: { conditions } } : each));
  expect(checkStatus(objects, { targets: [{ kind: 'job', name: 'train' }] }).resources).toMatchObject([
    { code: 'STATUSCHECK_QUEUED', message: 'waits in queue research: insufficient unused quota' },
  ]);
});
