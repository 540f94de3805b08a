/** Builds a pod template from the layers of a description, and finds the way back from its fields to the workload's. */
import type { PodTemplateSpec } from '../../api/generated/types.js';
import { type Fields, isFields } from '../../api/objects/field-patterns.js';
import { type FieldPath, formatPath } from '../../api/objects/objects.js';
import { isList, valueAt, withField } from '../../api/objects/plain-data.js';
import { decode } from '../../api/schema/decode.js';
import { DEFAULTS } from '../../api/schema/defaults.js';
import { mergeValues } from '../../api/schema/merge.js';
import { type Shape, shapeAt, shapeNamed } from '../../api/schema/shape.js';
import type { PodsDescription } from './description.js';
import { type OperatedPodSet, Unplanned } from './kind.js';
import type { FieldValue, Variables } from './variables.js';

const CONTAINERS = ['spec', 'containers'] as const;
const FALLBACK_NAME = 'main';

/** A value, and the place in the template that it is merged into. */
interface Layer extends FieldValue {
  readonly target: FieldPath;
}

export function buildTemplate(
  { container, defaults, fields = {}, overrides }: PodsDescription,
  labels: unknown,
  variables: Variables,
): Pick<OperatedPodSet, 'template' | 'pathTo'> {
  const main = container === undefined ? undefined : String(variables.resolve(container));
  const fixed = (value: unknown): [string, FieldValue][] =>
    [value ?? []].flat(2).map((each) => ['template', { value: each, path: undefined }]);
  const sources = [
    ...fixed(variables.resolve(defaults)),
    ...Object.entries(fields).map(([key, field]): [string, FieldValue] => [key, variables.field(field)]),
    ...fixed(variables.resolve(overrides)),
    ...fixed({ metadata: { labels } }),
  ];

  let merged: unknown = { spec: { containers: main ? [{ name: main }] : [] } };
  const layers = sources.map(([key, source]): Layer => {
    const [root, ...keys] = key.split('.');
    const target = root === 'container' ? [...CONTAINERS, 0, ...keys] : keys;
    const layer = { ...source, target, value: normalized(source.value, target, main ?? FALLBACK_NAME) };
    merged = withLayer(merged, layer);
    return layer;
  });
  // A container that only has its name was never given.
  const given = (valueAt(merged, CONTAINERS) as unknown[]).filter(
    (each) => Object.keys(each ?? {}).length > 1,
  );
  if (given.length > 0) merged = withField(merged, CONTAINERS, given.map(withProbePorts));

  const pathTo = (path: FieldPath): FieldPath | undefined =>
    layers.reduceRight<FieldPath | undefined>(
      (found, layer) => found ?? pathIn(layer, path, merged),
      undefined,
    );
  const template = decode<PodTemplateSpec>(merged, shapeNamed('PodTemplateSpec'), {
    finish: DEFAULTS,
    refuse(path, problem) {
      const own = pathTo(path);
      throw own
        ? new Unplanned(problem, { path: own })
        : new Unplanned(`its pods' ${formatPath(path)} ${problem}`);
    },
  });
  if (template.spec.containers.length === 0) throw new Unplanned('its pods have no container');
  return { template, pathTo };
}

/** Knative and KServe let a probe leave out its port, and fill in that of the server. */
function withProbePorts(container: unknown): unknown {
  const handlers = ['livenessProbe', 'readinessProbe', 'startupProbe'].flatMap((probe) =>
    ['httpGet', 'tcpSocket'].map((handler) => [probe, handler]),
  );
  return handlers
    .filter((path) => isFields(valueAt(container, path)) && !valueAt(container, [...path, 'port']))
    .reduce((own, path) => withField(own, [...path, 'port'], 8080), container);
}

function shapeUnder(target: FieldPath): Shape {
  return target.reduce<Shape>(
    (shape, key) => (shape.type === 'list' ? shape.items : shapeAt(shape, String(key))),
    shapeNamed('PodTemplateSpec'),
  );
}

/** A spec or a container may stand among the operator's own fields, and the main container often has no name. */
function normalized(value: unknown, target: FieldPath, main: string): unknown {
  const shape = shapeUnder(target);
  const isMain = startsWith(target, CONTAINERS) && target.length === CONTAINERS.length + 1;
  const isKept = (key: string): boolean =>
    shape.type !== 'struct' || (shape.fields.has(key) && !(isMain && key === 'name'));
  const known = isFields(value)
    ? Object.fromEntries(Object.entries(value).filter(([key]) => isKept(key)))
    : value;
  const within = CONTAINERS.slice(target.length);
  const containers = startsWith(CONTAINERS, target) ? valueAt(known, within) : undefined;
  if (!isList(containers)) return known;
  const named = containers.map((each, index) =>
    isFields(each) && !each.name ? { ...each, name: index === 0 ? main : `${main}-${index}` } : each,
  );
  return withField(known, within, named);
}

function withLayer(template: unknown, { target, value }: Layer): unknown {
  if (value === undefined || value === null) return template;
  const isFirst = startsWith(target, CONTAINERS) && valueAt(template, [...CONTAINERS, 0]) === undefined;
  const base =
    isFirst && target.length > CONTAINERS.length
      ? withField(template, CONTAINERS, [{ name: FALLBACK_NAME }])
      : template;
  const live = valueAt(base, target);
  return withField(base, target, mergeValues({ live, wanted: value }, shapeUnder(target), 'patch'));
}

function startsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((key, index) => path[index] === key);
}

/** An item of a list goes by its name, since other layers may have put theirs before it. */
function pathIn(
  { target, path: source, value }: Layer,
  path: FieldPath,
  template: unknown,
): FieldPath | undefined {
  if (!source || !startsWith(path, target)) return undefined;
  const own: (string | number)[] = [];
  for (const [depth, key] of path.slice(target.length).entries()) {
    const name =
      typeof key === 'number' && valueAt(template, [...path.slice(0, target.length + depth + 1), 'name']);
    const items = valueAt(value, own);
    const index = isList(items) ? items.findIndex((item) => (item as Fields | null)?.name === name) : -1;
    if (name && index < 0) return undefined;
    own.push(name ? index : key);
  }
  return [...source, ...own];
}
