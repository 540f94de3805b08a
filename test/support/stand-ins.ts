/** Plays the kubelets and CSI drivers of a control plane that has no machines. They always succeed. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Node, PersistentVolumeClaim, Pod } from '../../src/api/generated/types.js';
import { type Admin, Refusal } from './admin.js';

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
const CONTROLLER_ATTACHES = 'volumes.kubernetes.io/controller-managed-attach-detach';

/** What a kubelet adds when it registers its node. */
async function registerNode(admin: Admin, node: Node): Promise<void> {
  const { name, labels, annotations } = node.metadata;
  if (annotations?.[CONTROLLER_ATTACHES]) return;
  const room = { pods: '110', ...node.status?.allocatable };
  const metadata = {
    annotations: { [CONTROLLER_ATTACHES]: 'true' },
    labels: { 'kubernetes.io/os': 'linux', 'kubernetes.io/hostname': name, ...labels },
  };
  const status = {
    conditions: [{ type: 'Ready', status: 'True' }],
    ...node.status,
    allocatable: room,
    capacity: { ...room, ...node.status?.capacity },
  };
  await admin.patch(node, { metadata, status }, 'status');
}

async function isMountable(admin: Admin, pod: Pod, claimName: string): Promise<boolean> {
  const { volumeName } = (await admin.get('PersistentVolumeClaim', claimName, pod.metadata.namespace)).spec;
  if (!volumeName) return false;
  const { csi } = (await admin.get('PersistentVolume', volumeName)).spec;
  const driver = (await admin.list('CSIDriver')).find(({ metadata }) => metadata.name === csi?.driver);
  if (!csi || driver?.spec.attachRequired === false) return true;
  return (await admin.list('VolumeAttachment')).some(
    ({ spec, status }) =>
      spec.source.persistentVolumeName === volumeName &&
      spec.nodeName === pod.spec.nodeName &&
      status?.attached,
  );
}

async function startPod(admin: Admin, pod: Pod): Promise<void> {
  for (const { name, ephemeral, persistentVolumeClaim } of pod.spec.volumes ?? []) {
    const claimName = ephemeral ? `${pod.metadata.name}-${name}` : persistentVolumeClaim?.claimName;
    if (claimName && !(await isMountable(admin, pod, claimName))) return;
  }
  const now = new Date().toISOString();
  const passed = (type: string): object => ({ type, status: 'True', lastTransitionTime: now });
  const running = {
    imageID: '',
    restartCount: 0,
    started: true,
    ready: true,
    state: { running: { startedAt: now } },
  };
  const status = {
    phase: 'Running',
    startTime: now,
    conditions: ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map(passed),
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({ name, image, ...running })),
  };
  await admin.patch(pod, { metadata: { resourceVersion: pod.metadata.resourceVersion }, status }, 'status');
}

async function tendPod(admin: Admin, pod: Pod): Promise<void> {
  const { uid, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
  if (!pod.spec.nodeName) return;
  if (!deletionTimestamp) {
    if (pod.status?.phase === 'Pending') await startPod(admin, pod);
    return;
  }
  if (pod.status?.phase !== 'Failed')
    await admin.patch(pod, { metadata: { uid }, status: { phase: 'Failed' } }, 'status');
  if (deletionGracePeriodSeconds) await admin.delete(pod, { gracePeriodSeconds: 0, preconditions: { uid } });
}

/** The chosen node's values for the driver's keys, or else the first values that the class allows. */
async function topologyFor(
  admin: Admin,
  claim: PersistentVolumeClaim,
  driver: string,
): Promise<[string, string?][]> {
  const nodeName = claim.metadata.annotations?.[SELECTED_NODE];
  if (!nodeName) {
    const { allowedTopologies } = await admin.get('StorageClass', claim.spec.storageClassName ?? '');
    return allowedTopologies?.[0]?.matchLabelExpressions?.map(({ key, values }) => [key, values[0]]) ?? [];
  }
  const node = await admin.get('Node', nodeName).catch(async (error: unknown) => {
    // This is how a provisioner asks the scheduler for another node.
    const isGone = error instanceof Refusal && error.status === 404;
    if (isGone) await admin.patch(claim, { metadata: { annotations: { [SELECTED_NODE]: null } } });
    throw error;
  });
  const csiNode = (await admin.list('CSINode')).find(({ metadata }) => metadata.name === nodeName);
  const keys = csiNode?.spec.drivers?.find(({ name }) => name === driver)?.topologyKeys ?? [];
  return keys.map((key) => [key, node.metadata.labels?.[key]]);
}

async function provision(admin: Admin, claim: PersistentVolumeClaim): Promise<void> {
  const { name, namespace, uid, annotations } = claim.metadata;
  const { accessModes, resources, storageClassName = '', volumeMode, volumeName } = claim.spec;
  const driver = annotations?.['volume.kubernetes.io/storage-provisioner'];
  if (!driver || volumeName) return;
  const { reclaimPolicy, mountOptions } = await admin.get('StorageClass', storageClassName);
  const topology = await topologyFor(admin, claim, driver);
  const matchExpressions = topology.map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  await admin.create({
    kind: 'PersistentVolume',
    metadata: { name: `pvc-${uid}`, annotations: { 'pv.kubernetes.io/provisioned-by': driver } },
    spec: {
      accessModes,
      mountOptions,
      storageClassName,
      volumeMode,
      capacity: resources?.requests,
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid },
      csi: { driver: driver.replace('/', '.'), volumeHandle: uid },
      persistentVolumeReclaimPolicy: reclaimPolicy,
      ...(topology.length > 0 && {
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } },
      }),
    },
  });
}

async function round(admin: Admin): Promise<void> {
  const each = async <T>(objects: Promise<T[]>, tend: (object: T) => unknown): Promise<void> => {
    for (const result of await Promise.allSettled((await objects).map(tend))) {
      // Lost races and outages are put right by the next round. A malformed write never would be.
      const error: unknown = result.status === 'rejected' && result.reason;
      if (error instanceof Refusal && error.status === 400) console.error(`stand-in: ${error.message}`);
    }
  };
  await Promise.allSettled([
    each(admin.list('Node'), (node) => registerNode(admin, node)),
    each(admin.list('PersistentVolumeClaim'), (claim) => provision(admin, claim)),
    each(
      admin.list('VolumeAttachment'),
      (attachment) =>
        attachment.status?.attached || admin.patch(attachment, { status: { attached: true } }, 'status'),
    ),
    each(admin.list('Pod'), (pod) => tendPod(admin, pod)),
  ]);
}

export async function runStandIns(admin: Admin, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await round(admin);
    await sleep(200);
  }
}
