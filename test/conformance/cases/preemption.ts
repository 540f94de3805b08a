/** What evictions can cure, and what they can't. */
import { claim as deviceClaim, deviceClass, gpus, slice } from '../../support/devices.js';
import {
  barePod,
  budget,
  daemonSet,
  deployment,
  object,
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
  listening,
  MEDIUM,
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

const EXTENDED = { resources: { limits: { 'example.com/gpu': '1' } } };

export const preemption: Cases = {
  'update-preempts-its-own-old-pods': {
    cluster: [...nodes(2), ...PRIORITIES, deployment('web', 2)],
    change: [deployment('web', 2, { image: 'app:2', ...HIGH })],
  },
  'surge-preempts-and-the-victim-returns': {
    cluster: [...nodes(2), ...PRIORITIES, deployment('low', 1), deployment('web', 1, HIGH)],
    change: [deployment('web', 1, { image: 'app:2', ...HIGH })],
  },
  'preemption-frees-a-host-port': {
    cluster: [...nodes(8), ...PRIORITIES, daemonSet('agent', listening('app:1', 80)), barePod('bystander')],
    change: [barePod('proxy', { ...listening('app:1', 80), ...HIGH })],
  },
  'preemption-ends-anti-affinity': {
    cluster: [
      ...nodes(8, 4),
      ...PRIORITIES,
      deployment('shy', 1, { ...awayFrom('web'), ...on('n1'), ...MEDIUM }),
      barePod('rival', on('n2')),
    ],
    change: [deployment('web', 2, { ...awayFrom('rival'), ...HIGH, ...spreading('web') })],
  },
  'preemption-spares-no-pod-for-affinity': {
    cluster: [...nodes(2), ...PRIORITIES, barePod('cache'), barePod('filler')],
    change: [barePod('web', { ...beside('cache'), ...HIGH })],
  },
  'preemption-evens-a-spread': {
    cluster: [...nodes(8, 1), ...PRIORITIES, barePod('wall', { ...on('n2'), ...HIGH }), barePod('web')],
    change: [statefulSet('web', 1, { ...spreading('web'), ...HIGH })],
  },
  'preemption-follows-a-disk': {
    cluster: [
      ...nodes(1, 1),
      ...PRIORITIES,
      ...disk('data', ['b']),
      barePod('low', on('n1')),
      barePod('medium', { ...on('n2'), ...MEDIUM }),
    ],
    change: [barePod('db', { ...mounting('data'), ...HIGH })],
  },
  'preemption-takes-a-single-pod-claim': {
    cluster: [
      ...nodes(8, 4),
      ...PRIORITIES,
      ...disk('data', ['a', 'b'], { accessModes: ['ReadWriteOncePod'] }),
      deployment('low', 1, { ...mounting('data'), ...on('n2') }),
    ],
    change: [barePod('db', { ...mounting('data'), ...HIGH, ...on('n2') })],
  },
  'preemption-at-an-attach-limit': {
    cluster: [
      ...nodes(8),
      ...PRIORITIES,
      ...zonalDisks(1, 1),
      statefulSet('low', 1, { spec: claiming('disk') }),
    ],
    change: [barePod('db', { ...scratch('disk'), ...HIGH })],
  },
  'victim-is-tied-to-its-disk': {
    cluster: [
      ...nodes(2, 8),
      ...PRIORITIES,
      ...zonalDisks(2),
      statefulSet('low', 1, { ...preferring('n1'), spec: claiming('disk') }),
    ],
    change: [barePod('web', { cpu: '2', ...on('n1'), ...HIGH })],
  },
  'preemption-for-cpu-beside-a-free-gpu': {
    cluster: [
      ...nodes(1, 1),
      ...PRIORITIES,
      ...gpuPools(1, 1),
      ...zonalDisks(2),
      barePod('low', { ...on('n1'), ...ownDevices() }),
      barePod('medium', { ...on('n2'), ...MEDIUM }),
    ],
    change: [barePod('trainer', { ...ownDevices(), ...scratch('disk'), ...HIGH })],
  },
  'preemption-follows-a-shared-claim': {
    cluster: [
      ...nodes(2, 8),
      ...PRIORITIES,
      ...gpuPools(1, 1),
      deviceClaim('shared', ONE_GPU),
      barePod('first', { ...on('n1'), ...sharedDevices('shared'), ...HIGH }),
      deployment('low', 1, preferring('n1')),
    ],
    change: [barePod('second', { ...sharedDevices('shared'), ...HIGH })],
  },
  'victim-releases-the-shared-claim': {
    cluster: [
      ...nodes(1),
      ...PRIORITIES,
      ...gpuPools(1),
      deviceClaim('shared', ONE_GPU),
      deployment('low', 1, sharedDevices('shared')),
    ],
    change: [barePod('trainer', { ...sharedDevices('shared'), ...HIGH })],
  },
  'preemption-for-an-extended-resource-of-a-class': {
    cluster: [
      ...nodes(8),
      ...PRIORITIES,
      deviceClass({ extendedResourceName: 'example.com/gpu' }),
      slice('n1', gpus(1)),
      barePod('low', running('app:1', EXTENDED)),
    ],
    change: [barePod('trainer', { ...running('app:1', EXTENDED), ...HIGH })],
  },
  'replicas-preempt-around-a-budget': {
    cluster: [
      ...nodes(2, 2),
      ...PRIORITIES,
      deployment('guarded', 2, on('n1')),
      deployment('medium', 2, { ...on('n2'), ...MEDIUM }),
      budget('guarded', { minAvailable: 2 }),
    ],
    change: [statefulSet('db', 3, HIGH)],
  },
  'class-that-never-preempts-goes-first': {
    cluster: [
      ...nodes(1),
      object('scheduling.k8s.io/v1', 'PriorityClass', 'polite', { value: 500, preemptionPolicy: 'Never' }),
      barePod('holder'),
      barePod('early'),
    ],
    change: [barePod('late', { priorityClassName: 'polite' }), nodes(1, 1)[1]!],
  },
  'quota-refuses-before-preemption': {
    cluster: [...nodes(2), ...PRIORITIES, quota({ 'requests.cpu': '2' }), deployment('low', 2)],
    change: [deployment('web', 1, HIGH)],
  },
};
