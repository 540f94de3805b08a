import { describe, expect, it } from 'vitest';
import { advise, fixesIn } from '../../../../test/support/advice.js';
import {
  gpuJob,
  gpuNode,
  gpuQuotas,
  kueueObject,
  nodesOf,
  queue,
  queued,
  readiness,
} from '../../../../test/support/operated.js';
import { apply, applying, clusterAtRest, problemMessages } from '../../../../test/support/simulation.js';
import { withField } from '../../../api/objects/plain-data.js';
import { simulate } from '../../simulate.js';

const SETTING = [
  ...['a100', 'h100'].flatMap((pool) => [
    kueueObject('ResourceFlavor', pool, { nodeLabels: { pool } }),
    gpuNode(pool, 32, { pool }),
  ]),
  ...[0, 50, 100].map((value) => ({ ...kueueObject('WorkloadPriorityClass', `p${value}`), value })),
];
const cohort = (name: string, parentName?: string, a100?: number) =>
  kueueObject('Cohort', name, { parentName, resourceGroups: a100 && gpuQuotas({ a100 }) });
const member = (name: string, cohortName: string, quotas: Record<string, number>, spec: object = {}) =>
  queue(name, quotas, { cohortName, ...spec });
const job = (name: string, queueName: string, gpus: number, priority = 0, pool?: string) =>
  queued(gpuJob(name, 1, gpus, pool ? { nodeSelector: { pool } } : {}), queueName, `p${priority}`);
const atRest = (...objects: Parameters<typeof clusterAtRest>) => clusterAtRest(...SETTING, ...objects);

const withinClusterQueue = 'LowerPriority';
const reclaimWithinCohort = 'Any';
const borrowWithinCohort = { policy: 'LowerPriority' };

describe('a workload that needs more than its nominal quota', () => {
  it.each([
    [{ withinClusterQueue }, { urgent: '0/1' }],
    [
      { withinClusterQueue, reclaimWithinCohort, borrowWithinCohort },
      { urgent: '1/1', low: '0/1' },
    ],
  ])('under %j ends as %j', (preemption, expected) => {
    const cluster = atRest(
      ...member('a', 'all', { a100: 4 }, { preemption }),
      ...member('b', 'all', { a100: 4 }),
      job('low', 'a', 4),
    );
    expect(readiness(apply(cluster, job('urgent', 'a', 6, 100)))).toEqual(expected);
  });
});

it('takes lent quota back before it preempts its own queue', () => {
  const cluster = atRest(
    ...member('a', 'all', { a100: 4, h100: 4 }, { preemption: { withinClusterQueue, reclaimWithinCohort } }),
    ...member('b', 'all', { a100: 0, h100: 0 }),
    job('own', 'a', 4, 0, 'a100'),
    job('borrower', 'b', 4, 0, 'h100'),
  );
  expect(readiness(apply(cluster, job('urgent', 'a', 4, 100)))).toEqual({ urgent: '1/1', borrower: '0/1' });
});

it('preempts nothing of a stopped queue', () => {
  const cluster = atRest(
    ...member('a', 'all', { a100: 4 }, { preemption: { reclaimWithinCohort } }),
    ...member('b', 'all', { a100: 0 }),
    job('borrower', 'b', 4),
  );
  const plan = apply(
    cluster,
    ...member('b', 'all', { a100: 0 }, { stopPolicy: 'Hold' }),
    job('mine', 'a', 4),
  );
  expect(readiness(plan)).toEqual({ mine: '0/1' });
});

describe('in a tree', () => {
  const tree = [cohort('root'), cohort('team', 'root')];

  it('prefers the flavor that a sibling lends', () => {
    const cluster = atRest(
      ...tree,
      ...member('a', 'team', { a100: 0, h100: 0 }, { flavorFungibility: { whenCanBorrow: 'TryNextFlavor' } }),
      ...member('sibling', 'team', { a100: 0, h100: 4 }),
      ...member('far', 'root', { a100: 4, h100: 0 }),
    );
    expect(nodesOf(apply(cluster, job('mine', 'a', 4)))).toEqual(['h100']);
  });

  it('lends freed quota to the nearest, whatever its priority', () => {
    const cluster = atRest(
      ...tree,
      ...member('a', 'team', { a100: 0 }),
      ...member('sibling', 'team', { a100: 4 }),
      ...member('far', 'root', { a100: 0 }),
      job('holder', 'sibling', 4),
    );
    const plan = simulate(cluster, {
      ...applying(job('near', 'a', 4), job('distant', 'far', 4, 100)),
      deletions: ['job/holder'],
    });
    expect(readiness(plan)).toMatchObject({ near: '1/1', distant: '0/1' });
  });

  it('preempts a borrower from afar before a less important sibling', () => {
    const cluster = atRest(
      cohort('root'),
      cohort('team', 'root', 8),
      ...member('a', 'team', { a100: 0 }, { preemption: { reclaimWithinCohort, borrowWithinCohort } }),
      ...member('sibling', 'team', { a100: 0 }),
      ...member('far', 'root', { a100: 0 }),
      job('near', 'sibling', 4),
      job('distant', 'far', 4, 50),
    );
    expect(readiness(apply(cluster, job('urgent', 'a', 4, 100)))).toEqual({ urgent: '1/1', distant: '0/1' });
  });
});

describe("a lender's stuck head", () => {
  const objects = (spec: object) => [
    ...member('a', 'all', { a100: 8 }, spec),
    ...member('b', 'all', { a100: 0 }),
    job('running', 'a', 4),
    withField(job('waiting', 'a', 8), ['spec', 'suspend'], true),
  ];
  const strict = { queueingStrategy: 'StrictFIFO' };

  it.each([
    [{}, '1/1'],
    [strict, '0/1'],
    [{ ...strict, preemption: { reclaimWithinCohort } }, '1/1'],
  ])('under %j leaves a borrower at %s', (spec, borrower) => {
    expect(readiness(apply(atRest(...objects(spec)), job('borrower', 'b', 2)))).toEqual({ borrower });
  });

  it('is named, and its queue is offered another order', () => {
    const plan = advise([...SETTING, ...objects(strict)], applying(job('borrower', 'b', 2)));
    expect(problemMessages(plan)[0]).toContain(
      'is kept for job/waiting, which is stuck at the head of StrictFIFO ClusterQueue a',
    );
    expect(fixesIn(plan)[0]).toContain('BestEffortFIFO');
  });
});
