/** Turns a description into a kind. */
import type { IntOrString, PersistentVolumeClaim } from '../../api/generated/types.js';
import { byName, type FieldPath, formatPath, type KubeObject, refOf } from '../../api/objects/objects.js';
import type { Labels } from '../../api/objects/selectors.js';
import { decode } from '../../api/schema/decode.js';
import { DEFAULTS } from '../../api/schema/defaults.js';
import { COUNT, LABELS, listOf, oneOf, TEXT } from '../../api/schema/field-reader.js';
import type { Schema } from '../../api/open-api.js';
import { structShape } from '../../api/schema/shape.js';
import type { UpdateStrategy } from '../kind.js';
import { resolveCount } from '../replicas.js';
import type { Computed, KindDescription, PodsDescription, PodSetDescription } from './description.js';
import {
  type Listing,
  type OperatedKind,
  type OperatedPodSet,
  type OperatedState,
  Unplanned,
  ifReadable,
} from './kind.js';
import { endingOf } from './state.js';
import { buildTemplate } from './template.js';
import { Variables } from './variables.js';

/** What a description's expressions come to for one set. */
interface Settings {
  readonly name: string;
  readonly objectName?: string;
  readonly claims?: readonly PersistentVolumeClaim[];
  readonly startsAfter?: 'Ready' | 'Complete';
  readonly autoscaled?: boolean;
  readonly failsOnEviction?: boolean;
  readonly type?: 'None' | 'Recreate' | 'RollingUpdate' | 'BlueGreen';
  readonly maxSurge?: IntOrString;
  readonly maxUnavailable?: IntOrString;
}

export interface DescribedPodSet extends OperatedPodSet, Omit<Settings, 'type'> {
  readonly runsAs: NonNullable<PodSetDescription['runsAs']>;
  readonly objectName: string;
  readonly update: NonNullable<Settings['type']>;
  /** The values of its `restartsOn`. */
  readonly restartsOn: readonly unknown[];
  /** The paths in its template whose change replaces no pod. */
  readonly ignores: readonly FieldPath[];
  /** For a set of leaders. They are listed as a set of their own too. */
  readonly workers?: DescribedPodSet;
  readonly isWorkers?: boolean;
}

export interface DescribedKind extends OperatedKind {
  readonly description: KindDescription;
  podSets(workload: KubeObject, others: Listing): readonly DescribedPodSet[];
  creates(workload: KubeObject, others: Listing): readonly KubeObject[];
}

export function isDescribed(kind: OperatedKind | undefined): kind is DescribedKind {
  return kind !== undefined && 'description' in kind;
}

export function describedKind(description: KindDescription): DescribedKind {
  const { apiVersion, kind, readAgainst, runsToCompletion = false, scalable = false } = description;
  const { suspendField, via = [], uses = {}, podSets = [] } = description;
  return {
    apiVersion,
    kind,
    readAgainst,
    runsToCompletion,
    isScalable: scalable,
    suspendPath: suspendField?.split('.').slice(1),
    via,
    uses: Object.values(uses),
    description,
    podSets(workload, others) {
      const variables = variablesOf(description, workload, others);
      checkRequirements(description, variables);
      const sets = podSets.flatMap((set) =>
        (set.forEach === undefined ? [variables] : variables.forEach(set.forEach))
          .map((each) => each.with(set.variables))
          .filter((each) => each.resolve(set.when ?? true) === true)
          .flatMap((each) => podSetsFrom(set, each, workload)),
      );
      checkNames(sets);
      return sets;
    },
    creates: (workload, others) =>
      resolved<{ creates?: KubeObject[] }>(
        { creates: description.creates },
        variablesOf(description, workload, others),
      ).creates ?? [],
    stateOf: (workload) => stateOf(description, workload),
    reportOf(workload) {
      const message = Variables.of(workload).resolve(description.status?.problem);
      return typeof message === 'string' ? { message, isProblem: true } : undefined;
    },
    lagsGeneration: description.status?.lagsGeneration,
  };
}

function variablesOf(
  { uses = {}, variables }: KindDescription,
  workload: KubeObject,
  others: Listing,
): Variables {
  return Object.entries(uses)
    .reduce(
      (outer, [name, type]) => outer.withData(name, () => others.listAny(type).sort(byName)),
      Variables.of(workload),
    )
    .with(variables);
}

function checkRequirements({ requires = [], uses = {} }: KindDescription, variables: Variables): void {
  const unmet = requires.find(({ that }) => variables.resolve(that) !== true);
  if (!unmet) return;
  const { otherwise, missing } = unmet;
  throw new Unplanned(String(variables.resolve(otherwise)), {
    missing: missing && refOf(uses[missing.from]!, undefined, String(variables.resolve(missing.name))),
  });
}

function checkNames(sets: readonly DescribedPodSet[]): void {
  const names = new Set<string>();
  for (const { name } of sets) {
    if (names.has(name)) throw new Unplanned(`two of its sets of pods are named ${name}`);
    names.add(name);
  }
}

const SWITCH: Schema = { type: 'boolean' };
const RESULTS: Schema = {
  properties: {
    name: TEXT,
    objectName: TEXT,
    count: COUNT,
    labels: LABELS,
    claims: listOf({ ref: 'PersistentVolumeClaim' }),
    startsAfter: oneOf('Ready', 'Complete'),
    autoscaled: SWITCH,
    failsOnEviction: SWITCH,
    type: oneOf('None', 'Recreate', 'RollingUpdate', 'BlueGreen'),
    maxSurge: { ref: 'IntOrString' },
    maxUnavailable: { ref: 'IntOrString' },
    creates: listOf({
      required: ['apiVersion', 'kind', 'metadata'],
      properties: { apiVersion: TEXT, kind: TEXT, metadata: { ref: 'ObjectMeta' } },
    }),
  },
};

/** Each value is checked against the type that its name calls for. */
function resolved<T>(computed: Readonly<Record<string, Computed>>, variables: Variables): T {
  const refuse = (path: FieldPath, problem: string): never => {
    throw new Unplanned(`the ${formatPath(path)} that its description gives ${problem}`);
  };
  return decode<T>(variables.resolve(computed), structShape('', RESULTS), {
    refuse,
    finish: DEFAULTS,
    notice: (path, found) =>
      found.kind === 'value' && refuse(path, `must be one of ${found.choices.join(', ')}`),
  });
}

function podsFrom(pods: PodsDescription, variables: Variables): Omit<OperatedPodSet, 'name'> {
  const field = pods.countField === undefined ? undefined : variables.field(pods.countField);
  const { count = 1, labels = {} } = resolved<{ count?: number; labels?: Labels }>(
    { count: pods.count ?? field?.value, labels: pods.labels },
    variables,
  );
  return {
    ...buildTemplate(pods, labels, variables),
    count: Math.max(count, 0),
    countPath: field?.path,
    labels,
  };
}

function podSetsFrom(
  set: PodSetDescription,
  variables: Variables,
  { metadata }: KubeObject,
): DescribedPodSet[] {
  const { name, objectName, claims, startsAfter, autoscaled, failsOnEviction, update, runsAs = 'Pods' } = set;
  const { restartsOn = [], ignores = [], limitsField, ...limits } = update ?? {};
  const { type = 'None', ...settings } = resolved<Settings>(
    { name, objectName, claims, startsAfter, autoscaled, failsOnEviction, ...limits },
    variables,
  );
  const pods = podsFrom(set, variables);
  const own: DescribedPodSet = {
    ...settings,
    ...pods,
    runsAs,
    objectName: settings.objectName ?? `${metadata.name}-${settings.name}`,
    update: type,
    strategy: strategyOf(
      { ...settings, type, runsAs },
      pods.count,
      limitsField === undefined ? undefined : variables.field(limitsField).path,
    ),
    restartsOn: restartsOn.map((field) => variables.field(field).value),
    ignores: ignores.map((path) => path.split('.')),
  };
  if (!set.workers) return [own];
  const { count, ...rest } = podsFrom(set.workers, variables);
  const workers = { ...own, ...rest, name: `${own.name}-workers`, count: count * own.count, isWorkers: true };
  return [{ ...own, workers }, workers];
}

function strategyOf(
  {
    type,
    maxSurge = type === 'BlueGreen' ? '100%' : 0,
    maxUnavailable = 1,
    runsAs,
  }: Settings & Pick<DescribedPodSet, 'runsAs'>,
  count: number,
  limitsPath: FieldPath | undefined,
): UpdateStrategy | undefined {
  const path = limitsPath ?? [];
  if (type === 'None' || type === 'Recreate') return type === 'None' ? undefined : { type, path };
  const [surge, unavailable] = [
    resolveCount(maxSurge, count, 'up'),
    resolveCount(maxUnavailable, count, 'down'),
  ];
  if (type === 'BlueGreen')
    return {
      type: 'RollingUpdate',
      path,
      surge: runsAs === 'Pods' ? Math.max(surge, 1) : count,
      unavailable: 0,
    };
  return { type: 'RollingUpdate', path, limitsPath, surge, unavailable };
}

/** A status that can't be read tells nothing yet. */
function stateOf(
  { status, runsToCompletion }: KindDescription,
  workload: KubeObject,
): OperatedState | undefined {
  const ending = runsToCompletion ? endingOf(workload) : undefined;
  if (ending) return ending;
  const told = (['failed', 'complete', 'ready'] as const).filter((state) => status?.[state] !== undefined);
  if (told.length === 0) return runsToCompletion ? 'progressing' : undefined;
  const holds = (state: (typeof told)[number]): boolean =>
    ifReadable(() => Variables.of(workload).resolve(status![state])) === true;
  return told.find(holds) ?? 'progressing';
}
