/** A kind described as data: the format of the built-in descriptions, and of the file that `--kinds` names. */
import { type FieldPath, groupOf } from '../../api/objects/objects.js';
import { type Fields, isFields } from '../../api/objects/field-patterns.js';
import { isList } from '../../api/objects/plain-data.js';
import type { Schema } from '../../api/open-api.js';
import type { Refuse } from '../../api/schema/decode.js';
import { readDocument, refusingIn, type Source } from '../../api/schema/document-reader.js';
import { LABELS, listOf, oneOf, TEXT, texts } from '../../api/schema/field-reader.js';
import { jsonSchemaOf } from '../../api/schema/json-schema.js';
import { structShape } from '../../api/schema/shape.js';
import { isBuiltInGroup } from '../../api/release/served.js';
import { CelError } from '../../cel/errors.js';
import { treeOf } from '../../cel/expression.js';
import type { ObjectType } from './kind.js';

/** Plain data, in which a string that starts with `=` is a CEL expression over the variables. */
export type Computed = unknown;

/** A variable and fields under it, as in `self.spec.template`. Unlike an expression, a fix can write to it. */
export type Field = string;

export interface PodsDescription {
  /** How many pods. The value of `countField` if left out, or else 1. */
  readonly count?: Computed;
  readonly countField?: Field;
  /** Those by which the operator tells these pods from the workload's others. */
  readonly labels?: Computed;
  /** The name of the main container. The first, if left out. */
  readonly container?: Computed;
  /** The operator's own pod template, or a list of them to merge. */
  readonly defaults?: Computed;
  /** Merged over that in order. A key is `template`, `container`, or a path under one of them. */
  readonly fields?: Readonly<Record<string, Field>>;
  /** Merged over the fields. */
  readonly overrides?: Computed;
}

export interface PodSetDescription extends PodsDescription {
  readonly name: Computed;
  /** A list or a map. There is a set for each `item`, whose index or name is `key`. */
  readonly forEach?: Computed;
  readonly variables?: Readonly<Record<string, Computed>>;
  readonly when?: Computed;
  /** `Pods` if left out: the operator creates them itself. */
  readonly runsAs?: 'Pods' | 'Deployment' | 'StatefulSet' | 'Job';
  /** The name of that object, or what the pods' names start with. */
  readonly objectName?: Computed;
  /** Makes each pod the leader of a group in a LeaderWorkerSet. Their count is for one group. */
  readonly workers?: PodsDescription;
  /** Templates of the PersistentVolumeClaims that each pod has to itself. */
  readonly claims?: Computed;
  /** `Ready` or `Complete`: what the sets before it must be, before it starts. */
  readonly startsAfter?: Computed;
  /** Whether an autoscaler may run more than `count`. */
  readonly autoscaled?: Computed;
  readonly failsOnEviction?: Computed;
  readonly update?: {
    /** `None`, `Recreate`, `RollingUpdate` or `BlueGreen`. */
    readonly type: Computed;
    readonly maxSurge?: Computed;
    readonly maxUnavailable?: Computed;
    /** What holds `maxSurge` and `maxUnavailable`. */
    readonly limitsField?: Field;
    /** Paths in the template, as in `spec.tolerations`, whose change replaces no pod. */
    readonly ignores?: readonly string[];
    /** Fields besides the template whose change replaces the pods. */
    readonly restartsOn?: readonly Field[];
  };
}

export interface KindDescription extends ObjectType {
  readonly readAgainst?: string;
  readonly runsToCompletion?: boolean;
  readonly scalable?: boolean;
  readonly suspendField?: Field;
  readonly via?: readonly ObjectType[];
  /** Each variable lists the cluster's objects of a kind. */
  readonly uses?: Readonly<Record<string, ObjectType>>;
  readonly variables?: Readonly<Record<string, Computed>>;
  /** Unless each holds, the pods are not planned. */
  readonly requires?: readonly {
    readonly that: Computed;
    readonly otherwise: Computed;
    /** The object that it lacks then, by its variable in `uses`. */
    readonly missing?: { readonly from: string; readonly name: Computed };
  }[];
  readonly podSets?: readonly PodSetDescription[];
  /** Whether a change to one set replaces the pods of all. */
  readonly updatesTogether?: boolean;
  /** Other objects that the operator creates. */
  readonly creates?: Computed;
  /** When the primary's node is cordoned, it trades these labels with a ready pod of the other set. */
  readonly switchover?: { readonly from: string; readonly to: string; readonly labels: readonly string[] };
  readonly status?: {
    readonly ready?: Computed;
    readonly complete?: Computed;
    readonly failed?: Computed;
    /** What is wrong, in words. Nothing is, where it has no value. */
    readonly problem?: Computed;
    /** Whether `observedGeneration` may stay behind for good. */
    readonly lagsGeneration?: boolean;
  };
}

export interface KindsFile {
  readonly kinds: readonly KindDescription[];
}

const COMPUTED: Schema = {};
const SWITCH: Schema = { type: 'boolean' };
const TYPE = texts(['apiVersion', 'kind']);
const computed = (...names: string[]): Record<string, Schema> =>
  Object.fromEntries(names.map((name) => [name, COMPUTED]));

const PODS = {
  ...computed('count', 'labels', 'container', 'defaults', 'overrides'),
  countField: TEXT,
  fields: LABELS,
};

const POD_SET: Schema = {
  required: ['name'],
  properties: {
    ...computed(
      'name',
      'forEach',
      'when',
      'objectName',
      'claims',
      'startsAfter',
      'autoscaled',
      'failsOnEviction',
    ),
    ...PODS,
    variables: { values: COMPUTED },
    runsAs: oneOf('Pods', 'Deployment', 'StatefulSet', 'Job'),
    workers: { properties: PODS },
    update: {
      required: ['type'],
      properties: {
        ...computed('type', 'maxSurge', 'maxUnavailable'),
        limitsField: TEXT,
        ignores: listOf(TEXT),
        restartsOn: listOf(TEXT),
      },
    },
  },
};

const KIND: Schema = {
  required: ['apiVersion', 'kind'],
  properties: {
    ...TYPE.properties,
    readAgainst: TEXT,
    runsToCompletion: SWITCH,
    scalable: SWITCH,
    suspendField: TEXT,
    via: listOf(TYPE),
    uses: { values: TYPE },
    variables: { values: COMPUTED },
    requires: listOf({
      required: ['that', 'otherwise'],
      properties: {
        ...computed('that', 'otherwise'),
        missing: { required: ['from', 'name'], properties: { from: TEXT, name: COMPUTED } },
      },
    }),
    podSets: listOf(POD_SET),
    updatesTogether: SWITCH,
    creates: COMPUTED,
    switchover: {
      required: ['from', 'to', 'labels'],
      properties: { from: TEXT, to: TEXT, labels: listOf(TEXT) },
    },
    status: { properties: { ...computed('ready', 'complete', 'failed', 'problem'), lagsGeneration: SWITCH } },
  },
};

const KINDS_SCHEMA: Schema = { required: ['kinds'], properties: { kinds: listOf(KIND) } };

export function kindsJsonSchema(): Fields {
  return jsonSchemaOf(structShape('', KINDS_SCHEMA), 'Kinds', true);
}

export function readKinds(source: Source): KindsFile {
  const refuse = refusingIn(source, 'kinds');
  const file = readDocument<KindsFile>(source.value, KINDS_SCHEMA, refuse, 'refused');
  checkExpressions(file, [], refuse);
  for (const [index, kind] of file.kinds.entries())
    checkKind(kind, (path, problem) => refuse(['kinds', index, ...path], problem));
  return file;
}

function checkExpressions(value: unknown, path: FieldPath, refuse: Refuse): void {
  const tree = typeof value === 'string' && value.startsWith('=') ? treeOf(value.slice(1)) : undefined;
  if (tree instanceof CelError) refuse(path, `is no CEL expression: ${tree.message}`);
  const parts = isList(value) ? [...value.entries()] : isFields(value) ? Object.entries(value) : [];
  for (const [key, part] of parts) checkExpressions(part, [...path, key], refuse);
}

function checkKind(kind: KindDescription, refuse: Refuse): void {
  const { apiVersion, uses = {}, podSets = [], requires = [], suspendField, creates } = kind;
  if (!/^[^/]+\.[^/]+\/[^/]+$/.test(apiVersion) || isBuiltInGroup(groupOf(apiVersion)))
    refuse(['apiVersion'], 'must be that of a custom kind, as in example.com/v1');
  if (podSets.length === 0 && creates === undefined) refuse([], 'has no podSets');
  if (suspendField?.startsWith('self.') === false) refuse(['suspendField'], 'must start with self.');
  for (const [index, { missing }] of requires.entries())
    if (missing && !Object.hasOwn(uses, missing.from))
      refuse(['requires', index, 'missing', 'from'], 'is not in uses');
  for (const [index, set] of podSets.entries()) {
    const variables = ['self', 'item', ...Object.keys({ ...kind.variables, ...set.variables })];
    for (const [key, field] of Object.entries({ ...set.fields, ...set.workers?.fields })) {
      const path = ['podSets', index, 'fields', key];
      if (!/^(template|container)(\.|$)/.test(key)) refuse(path, 'must start with template or container');
      if (!variables.includes(field.split('.')[0]!))
        refuse(path, `must start with a variable: ${variables.join(', ')}`);
    }
  }
}
