/** Drains against budgets, updates, spreads, volumes and devices. */
import { claim as deviceClaim } from '../../support/devices.js';
import {
  barePod,
  budget,
  daemonSet,
  deployment,
  host,
  job,
  quota,
  statefulSet,
} from '../../support/simulation.js';
import { mounting } from '../../support/storage.js';
import {
  awayFrom,
  beside,
  type Cases,
  claiming,
  disk,
  gpuPools,
  HIGH,
  limitRange,
  nodes,
  ONE_GPU,
  on,
  ownDevices,
  PRIORITIES,
  preferring,
  running,
  scratch,
  sharedDevices,
  spreading,
  zonalDisks,
} from './case.js';

const HUGE = { image: 'app:2', cpu: '99' };
const N2 = host('n2', '4');
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };

export const drains: Cases = {
  'drain-during-stalled-update': {
    cluster: [...nodes(8), deployment('web', 2), N2],
    change: [deployment('web', 2, HUGE)],
    drains: ['n1'],
  },
  'stalled-update-uses-up-the-budget': {
    cluster: [...nodes(8), deployment('web', 4), budget('web', { maxUnavailable: '25%' }), N2],
    change: [deployment('web', 4, HUGE)],
    drains: ['n1'],
  },
  'drain-gives-statefulset-its-new-template': {
    cluster: [...nodes(8), statefulSet('db', 2), N2],
    change: [statefulSet('db', 2, HUGE)],
    drains: ['n1'],
  },
  'drain-updates-on-delete-statefulset': {
    cluster: [...nodes(8), statefulSet('db', 2, { spec: ON_DELETE }), budget('db', { minAvailable: 1 }), N2],
    change: [statefulSet('db', 2, { image: 'app:2', spec: ON_DELETE })],
    drains: ['n1'],
  },
  'drain-keeps-paused-template': {
    cluster: [...nodes(8), deployment('web', 2), N2],
    change: [deployment('web', 2, { ...HUGE, spec: { paused: true } })],
    drains: ['n1'],
  },
  'stranded-disk-uses-up-the-budget': {
    cluster: [
      ...nodes(8, 4),
      ...zonalDisks(2),
      statefulSet('db', 2, { ...spreading('db'), spec: claiming('disk') }),
      budget('db', { maxUnavailable: 1 }),
    ],
    drains: ['n1', 'n2'],
  },
  'cordoned-zone-counts-in-a-spread': {
    cluster: [...nodes(8, 6, 4), deployment('web', 3, spreading('web'))],
    drains: ['n1'],
  },
  'drain-against-anti-affinity': {
    cluster: [...nodes(8, 4), deployment('web', 2, awayFrom('web')), daemonSet('agent')],
    drains: ['n2'],
  },
  'budget-pins-pods-that-stay-together': {
    cluster: [...nodes(8), deployment('web', 2, beside('web')), budget('web', { maxUnavailable: 1 }), N2],
    drains: ['n1'],
  },
  'two-budgets-forbid-any-eviction': {
    cluster: [
      ...nodes(8),
      deployment('web', 1),
      budget('web', { maxUnavailable: 1 }),
      budget('web', { minAvailable: 0, selector: {} }, 'all'),
      N2,
    ],
    drains: ['n1'],
  },
  'budgets-over-pods-without-a-scale': {
    cluster: [
      ...nodes(8),
      barePod('tool'),
      barePod('probe'),
      job('batch'),
      budget('tool', { maxUnavailable: 1 }),
      budget('probe', { minAvailable: 0 }),
      budget('batch', { maxUnavailable: 1 }),
    ],
    drains: ['n1'],
  },
  'drained-pod-preempts': {
    cluster: [
      ...nodes(8, 2),
      ...PRIORITIES,
      deployment('low', 2, on('n2')),
      deployment('web', 1, { ...HIGH, ...preferring('n1') }),
    ],
    drains: ['n1'],
  },
  'drain-meets-a-lowered-quota': {
    cluster: [...nodes(8), deployment('web', 3), N2],
    change: [quota({ pods: '2' })],
    drains: ['n1'],
  },
  'drain-meets-a-new-limit-range': {
    cluster: [...nodes(8), deployment('web', 2, running('app:1')), N2],
    change: [limitRange({ type: 'Container', max: { cpu: '3' } })],
    drains: ['n1'],
  },
  'budget-splits-the-users-of-a-disk': {
    cluster: [
      ...nodes(8),
      ...disk('data', ['a', 'b']),
      deployment('web', 2, mounting('data')),
      budget('web', { maxUnavailable: 1 }),
      nodes(8, 4)[1]!,
    ],
    drains: ['n1'],
  },
  'budget-splits-the-users-of-a-gpu': {
    cluster: [
      ...nodes(8),
      ...gpuPools(1, 1),
      deviceClaim('shared', ONE_GPU),
      deployment('web', 2, sharedDevices('shared')),
      budget('web', { maxUnavailable: 1 }),
      N2,
    ],
    drains: ['n1'],
  },
  'drain-renews-scratch-disk-and-gpu': {
    cluster: [
      ...nodes(8, 4),
      ...zonalDisks(2),
      ...gpuPools(1, 1),
      statefulSet('db', 1, { ...scratch('disk'), ...ownDevices(), ...preferring('n1') }),
    ],
    drains: ['n1'],
  },
  'drain-meets-an-attach-limit': {
    cluster: [
      ...nodes(8, 4),
      ...zonalDisks(2, 1),
      ...disk('data', ['a', 'b']),
      deployment('web', 1, { ...mounting('data'), ...preferring('n1') }),
      statefulSet('db', 1, { spec: claiming('disk') }),
    ],
    drains: ['n1'],
  },
};
