/** Quotas and limit ranges against updates, claims and each other. */
import { claimSpec, request } from '../../support/devices.js';
import { daemonSet, deployment, job, object, quota, rolling, statefulSet } from '../../support/simulation.js';
import {
  type Cases,
  claiming,
  claimTemplate,
  gpuPools,
  HIGH,
  limitRange,
  nodes,
  ownDevices,
  PRIORITIES,
  running,
  scratch,
  zonalDisks,
} from './case.js';

const V2 = { image: 'app:2' };
const UNSTATED = running('app:1');
const DEVICES = 'gpu.deviceclass.resource.k8s.io/devices';
const SIDECAR = { name: 'proxy', image: 'proxy:1', restartPolicy: 'Always' as const };
const DEFAULT_CPU = limitRange({ type: 'Container', default: { cpu: '2' }, defaultRequest: { cpu: '1' } });

export const admission: Cases = {
  'limit-range-lifts-pods-out-of-best-effort': {
    cluster: [
      ...nodes(8),
      quota({ pods: '1' }, { scopes: ['NotBestEffort'] }),
      deployment('old', 2, UNSTATED),
    ],
    change: [DEFAULT_CPU, deployment('web', 2, UNSTATED)],
  },
  'default-limits-fill-a-scoped-quota': {
    cluster: [...nodes(16), DEFAULT_CPU, quota({ 'limits.cpu': '5' }, { scopes: ['Terminating'] })],
    change: [
      job('timed', { ...UNSTATED, activeDeadlineSeconds: 3600, spec: { parallelism: 3 } }),
      job('untimed', { ...UNSTATED, spec: { parallelism: 3, activeDeadlineSeconds: 3600 } }),
    ],
  },
  'default-limit-below-the-request': {
    cluster: [...nodes(8), deployment('web', 1, { cpu: '3' }), DEFAULT_CPU],
    change: [deployment('web', 1, { ...V2, cpu: '3' })],
  },
  'sidecar-gets-defaults-and-counts': {
    cluster: [...nodes(16), DEFAULT_CPU, quota({ 'requests.cpu': '5' })],
    change: [deployment('web', 3, { initContainers: [SIDECAR] })],
  },
  'pod-level-amounts-satisfy-a-quota': {
    cluster: [...nodes(16), quota({ 'requests.cpu': '5', 'limits.memory': '8Gi' })],
    change: [
      deployment('web', 3, { ...UNSTATED, resources: { limits: { cpu: '2', memory: '1Gi' } } }),
      deployment('half', 1, { ...UNSTATED, resources: { requests: { cpu: '500m' } } }),
    ],
  },
  'defaults-exceed-pod-level-amounts': {
    cluster: [...nodes(16), DEFAULT_CPU],
    change: [
      deployment('small', 1, { ...UNSTATED, resources: { requests: { cpu: '500m' } } }),
      deployment('capped', 1, { ...UNSTATED, resources: { limits: { cpu: '1500m' } } }),
      deployment('large', 1, { ...UNSTATED, resources: { limits: { cpu: '4' } } }),
    ],
  },
  'pod-maximum-sees-pod-level-amounts': {
    cluster: [...nodes(16), limitRange({ type: 'Pod', max: { cpu: '2' } })],
    change: [
      deployment('within', 1, { ...UNSTATED, resources: { limits: { cpu: '2' } } }),
      deployment('over', 1, { ...UNSTATED, resources: { limits: { cpu: '3' } } }),
      deployment('unlimited', 1),
    ],
  },
  'overhead-counts-against-a-quota': {
    cluster: [
      ...nodes(16),
      object('node.k8s.io/v1', 'RuntimeClass', 'sandbox', {
        handler: 'sandbox',
        overhead: { podFixed: { cpu: '500m' } },
      }),
      quota({ cpu: '4' }),
    ],
    change: [deployment('web', 4, { runtimeClassName: 'sandbox' })],
  },
  'quota-on-replica-sets-stops-an-update': {
    cluster: [...nodes(8), quota({ 'count/replicasets.apps': '1' }), deployment('web', 2)],
    change: [deployment('web', 2, V2)],
  },
  'larger-pods-run-into-a-quota': {
    cluster: [...nodes(16), quota({ cpu: '5' }), deployment('web', 4)],
    change: [deployment('web', 4, { ...V2, cpu: '2', spec: rolling(0, 1) })],
  },
  'update-enters-a-scoped-quota': {
    cluster: [
      ...nodes(8),
      ...PRIORITIES,
      quota(
        { pods: '1' },
        { scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'Exists' }] } },
      ),
      statefulSet('db', 3),
    ],
    change: [statefulSet('db', 3, { ...V2, ...HIGH })],
  },
  'quota-stops-a-daemonset-surge': {
    cluster: [...nodes(8, 4), quota({ pods: '2' }), daemonSet('agent')],
    change: [
      daemonSet('agent', {
        ...V2,
        spec: { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } },
      }),
    ],
  },
  'storage-quota-stops-a-statefulset': {
    cluster: [
      ...nodes(8),
      ...zonalDisks(1),
      quota({ 'disk.storageclass.storage.k8s.io/requests.storage': '25Gi' }),
    ],
    change: [statefulSet('db', 3, { spec: claiming('disk') })],
  },
  'pod-quota-leaves-a-claim-behind': {
    cluster: [...nodes(8), ...zonalDisks(1), quota({ pods: '1' })],
    change: [statefulSet('db', 3, { spec: claiming('disk') })],
  },
  'claim-quota-stops-a-surge-with-scratch': {
    cluster: [
      ...nodes(8),
      ...zonalDisks(1),
      quota({ persistentvolumeclaims: '1' }),
      deployment('web', 1, scratch('disk')),
    ],
    change: [deployment('web', 1, { ...V2, ...scratch('disk') })],
  },
  'limit-range-refuses-claims': {
    cluster: [
      ...nodes(8),
      ...zonalDisks(1),
      limitRange({ type: 'PersistentVolumeClaim', max: { storage: '5Gi' } }),
    ],
    change: [statefulSet('db', 1, { spec: claiming('disk') }), deployment('web', 1, scratch('disk'))],
  },
  'device-quota-stops-claims': {
    cluster: [...nodes(8), ...gpuPools(4), quota({ [DEVICES]: '2' })],
    change: [deployment('trainer', 3, ownDevices())],
  },
  'device-quota-charges-all-as-the-most': {
    cluster: [
      ...nodes(8),
      ...gpuPools(2),
      claimTemplate('all', claimSpec([request('gpu', { allocationMode: 'All' })])),
      quota({ [DEVICES]: '8' }),
    ],
    change: [deployment('trainer', 1, ownDevices('all'))],
  },
  'missing-classes-refuse-pods': {
    cluster: [...nodes(8), ...PRIORITIES, deployment('web', 1, HIGH), deployment('api', 1)],
    change: [
      deployment('api', 1, { ...V2, runtimeClassName: 'absent' }),
      deployment('web', 2, { priorityClassName: 'absent' }),
    ],
  },
  'priority-class-arrives-late': {
    cluster: nodes(8),
    change: [deployment('web', 1, HIGH), PRIORITIES[1]!],
  },
  'pod-maximum-counts-defaults-and-init-containers': {
    cluster: [
      ...nodes(16),
      limitRange({ type: 'Container', default: { cpu: '1' } }, { type: 'Pod', max: { cpu: '1500m' } }),
    ],
    change: [
      deployment('init', 1, { ...UNSTATED, initContainers: [{ name: 'setup', image: 'setup:1' }] }),
      deployment('sidecar', 1, { ...UNSTATED, initContainers: [SIDECAR] }),
    ],
  },
};
