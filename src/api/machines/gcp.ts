/** What `gcloud compute machine-types list` prints: each machine type, once for each zone. */
import { isFields } from '../objects/field-patterns.js';
import { ARCH } from '../objects/labels.js';
import { COUNT, listOf, TEXT, texts } from '../schema/field-reader.js';
import { banded, type CloudTool, countsOf, EVICTION_MARGIN, labelsUnder, reservedCpu } from './cloud-tool.js';
import { ANYWHERE, type Machine } from './machines.js';

interface MachineType {
  readonly name: string;
  /** Its name, or its URL. */
  readonly zone: string;
  readonly guestCpus: number;
  readonly memoryMb: number;
  readonly isSharedCpu?: boolean;
  readonly architecture?: string;
  readonly deprecated?: { readonly state?: string };
  readonly accelerators?: readonly {
    readonly guestAcceleratorType?: string;
    readonly guestAcceleratorCount?: number;
  }[];
}

const GIB = 1024;
/** What GKE reserves of each band of memory. */
const MEMORY_BANDS = [
  [4 * GIB, 0.25],
  [4 * GIB, 0.2],
  [8 * GIB, 0.1],
  [112 * GIB, 0.06],
  [Infinity, 0.02],
] as const;
/** What the kubelet never sees: the kernel's record of each page, and its buffers. */
const KERNEL = { share: 1 / 64, fixed: 128 };
const LEAST_RESERVED = 255;
/** A shared-core E2 machine gives up more than one of its two cpus. */
const RESERVED_OF_SHARED = 1060;
/** The series whose listing may not state that they are Arm. */
const ARM_SERIES = /^(t2a|c4a|n4a|a4x)-/;

export const machineTypes: CloudTool = {
  command: 'gcloud compute machine-types list --format=json',
  // In YAML each is a document of its own.
  itemsIn(document) {
    const items: unknown[] = [document].flat();
    return isFields(items[0]) && 'guestCpus' in items[0] ? items : undefined;
  },
  schema: {
    required: ['name', 'zone', 'guestCpus', 'memoryMb'],
    properties: {
      name: TEXT,
      zone: TEXT,
      guestCpus: COUNT,
      memoryMb: COUNT,
      isSharedCpu: { type: 'boolean' },
      architecture: TEXT,
      deprecated: texts([], 'state'),
      accelerators: listOf({ properties: { guestAcceleratorType: TEXT, guestAcceleratorCount: COUNT } }),
    },
  },
  read: (types: readonly MachineType[]) => ({
    machines: types
      .filter(({ deprecated }) => !/OBSOLETE|DELETED/.test(deprecated?.state ?? ''))
      .map(machineOf),
  }),
};

function machineOf({
  name,
  zone,
  guestCpus,
  memoryMb,
  isSharedCpu,
  architecture,
  accelerators = [],
}: MachineType): Machine {
  const [{ guestAcceleratorType: accelerator, guestAcceleratorCount: count } = {}] = accelerators;
  const isGpu = accelerator?.startsWith('nvidia-');
  const memory = memoryMb < GIB ? LEAST_RESERVED : banded(memoryMb, MEMORY_BANDS);
  return {
    name,
    labels: {
      [ARCH]: architecture === 'ARM64' || ARM_SERIES.test(name) ? 'arm64' : 'amd64',
      ...labelsUnder('cloud.google.com/', {
        'machine-family': name.split('-')[0],
        'gke-accelerator': isGpu ? accelerator : undefined,
      }),
    },
    capacity: {
      memory: `${Math.floor(memoryMb * (1 - KERNEL.share)) - KERNEL.fixed}Mi`,
      ...countsOf({ cpu: guestCpus, [isGpu ? 'nvidia.com/gpu' : 'google.com/tpu']: count }),
    },
    reserved: {
      cpu: `${isSharedCpu && guestCpus > 1 ? RESERVED_OF_SHARED : reservedCpu(guestCpus)}m`,
      memory: `${memory + EVICTION_MARGIN}Mi`,
    },
    offerings: ANYWHERE.map((offering) => ({ zone: zone.slice(zone.lastIndexOf('/') + 1), ...offering })),
  };
}
