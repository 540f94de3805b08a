/** What Berth must know of a custom kind whose operator makes pods. */
import type { PodTemplateSpec } from '../../api/generated/types.js';
import type { FieldPath, KubeObject, ObjectRef } from '../../api/objects/objects.js';
import type { Labels } from '../../api/objects/selectors.js';
import type { UpdateStrategy } from '../kind.js';

export type ObjectType = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** The objects that an operator may look at besides its own. */
export interface Listing {
  listAny(type: ObjectType): KubeObject[];
}

export interface OperatedPodSet {
  readonly name: string;
  /** With its defaults and `labels`. */
  readonly template: PodTemplateSpec;
  readonly count: number;
  /** Set if one field holds that count. */
  readonly countPath?: FieldPath;
  /** Set if its pods are divided among several Jobs. */
  readonly podsPerJob?: number;
  /** Whether something else may run more than that. */
  readonly autoscaled?: boolean;
  /** They tell its pods from the workload's others. */
  readonly labels: Labels;
  /** Left out if a new template replaces no running pod. Its `surge` is in pods, or in groups of them. */
  readonly strategy?: UpdateStrategy;
  /** Where the workload holds a field of the template. Undefined if the operator alone decides it. */
  pathTo(path: FieldPath): FieldPath | undefined;
}

export interface Fault {
  readonly path: FieldPath;
  /** It follows the name of the field. */
  readonly problem: string;
}

export type OperatedState = 'progressing' | 'ready' | 'complete' | 'failed';

export interface OperatedKind extends ObjectType {
  /** The operator and the version whose source this follows. */
  readonly readAgainst?: string;
  readonly runsToCompletion: boolean;
  /** Whether it has the scale subresource, which a disruption budget may need. */
  readonly isScalable: boolean;
  /** The switch by which a user or a queue keeps it from running. */
  readonly suspendPath?: FieldPath;
  /** For a kind that runs like groups of pods: the field that counts them. */
  readonly groupsPath?: FieldPath;
  /** The custom kinds that stand between it and its pods. */
  readonly via: readonly ObjectType[];
  /** The kinds that its pods are built from. */
  readonly uses: readonly ObjectType[];

  /** As they would be if it ran. Throws `Unplanned`. */
  podSets(workload: KubeObject, others: Listing): readonly OperatedPodSet[];
  /** By its own status. Undefined if the usual conditions tell. */
  stateOf(workload: KubeObject): OperatedState | undefined;
  /** Where its conditions alone don't tell why it isn't ready. Throws `Unplanned`. */
  reportOf?(workload: KubeObject): { readonly message: string; readonly isProblem: boolean } | undefined;
  /** Whether `status.observedGeneration` may stay behind for good. */
  readonly lagsGeneration?: boolean;
  /** The other objects that its operator creates, without their namespace and owner. Throws `Unplanned`. */
  creates?(workload: KubeObject, others: Listing): readonly KubeObject[];
  /** The first fault for which its operator's webhook refuses it. Throws `Unplanned`. */
  faultIn?(workload: KubeObject): Fault | undefined;
  /** The first field that its operator refuses to change. */
  immutableChange?(before: KubeObject, after: KubeObject): FieldPath | undefined;
}

/** Why a workload's pods can't be worked out. The message follows the name of the field, or else stands alone. */
export class Unplanned extends Error {
  /** A field that is malformed. */
  readonly path?: FieldPath;
  /** An object that the pods are built from, and that is not there. */
  readonly missing?: ObjectRef;

  constructor(message: string, { path, missing }: Pick<Unplanned, 'path' | 'missing'> = {}) {
    super(message);
    this.path = path;
    this.missing = missing;
  }
}

/** Undefined for a workload that can't be read, which is reported elsewhere. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unplanned) return undefined;
    throw error;
  }
}
