/** Rewrites documents in another API version or format, and says what that loses. */
import type { Document } from './documents.js';
import { BerthError } from './error.js';
import type { Fields } from './field-patterns.js';
import { locate } from './locate.js';
import type { Manifest } from './manifest.js';
import { displayName, formatPath, groupOf, type KubeObject, refTo } from './objects.js';
import { encodeProtobuf } from './protobuf/encode.js';
import { unknownFieldsIn } from './protobuf/layout.js';
import { isList, unpack } from './unpack.js';
import { noConversion, schemaOfVersion, toVersion } from './versions.js';
import { formatYaml } from './yaml.js';

export type Format = 'yaml' | 'json' | 'protobuf';

export interface ConvertOptions {
  readonly output: Format;
  /** The version for the objects of its API group. Without it, device objects go to v1 and others stay. */
  readonly to?: string;
  readonly discardUnknown?: boolean;
}

type Warn = (message: string) => void;
/** An object, or a list of them. */
type Body = Pick<KubeObject, 'apiVersion' | 'kind'>;

const DEVICES_V1 = 'resource.k8s.io/v1';

function describe({ object, origin }: Manifest): string {
  const name = object.metadata.name ? displayName(refTo(object)) : object.kind;
  return origin ? `${locate(origin, [])}: ${name}` : name;
}

function convertObject(manifest: Manifest, to: string | undefined, warn: Warn): KubeObject {
  const { object } = manifest;
  const apiVersion = to ?? DEVICES_V1;
  if (groupOf(object.apiVersion) !== groupOf(apiVersion)) return object;
  // A kind that never had the target version, such as DeviceTaintRule, travels with the others.
  if (!schemaOfVersion({ ...object, apiVersion }) || !schemaOfVersion(object)) {
    if (to && to !== object.apiVersion) {
      warn(`${describe(manifest)} stays in ${object.apiVersion}: Berth knows no conversion to ${to}`);
    }
    return object;
  }
  const converted = toVersion(object, apiVersion);
  if (converted.lost.length === 0) return converted.object;
  const fields = converted.lost.map(formatPath).join(', ');
  if (to) {
    warn(`${describe(manifest)} loses ${fields}, which ${to} can't hold`);
    return converted.object;
  }
  warn(
    `${describe(manifest)} stays in ${object.apiVersion}, as v1 can't hold ${fields}. ` +
      `--to ${DEVICES_V1} converts it anyway`,
  );
  return object;
}

const plainList = (items: readonly KubeObject[]): Body & Fields => ({
  apiVersion: 'v1',
  kind: 'List',
  items,
});

/** A list such as `StorageClassList`, if the items are all of one type. */
function typedList(items: readonly KubeObject[], list: Fields = {}): (Body & Fields) | undefined {
  const [first] = items;
  if (
    !first ||
    items.some(({ apiVersion, kind }) => apiVersion !== first.apiVersion || kind !== first.kind)
  ) {
    return undefined;
  }
  const bare = items.map(({ apiVersion: _version, kind: _kind, ...item }) => item);
  return { ...list, apiVersion: first.apiVersion, kind: `${first.kind}List`, items: bare };
}

/** A document keeps its form: one object stays one object, and a list a list. */
function repack({ value }: Document, items: readonly KubeObject[]): Body {
  if (!isList(value)) return Array.isArray(value) || !items[0] ? plainList(items) : items[0];
  const { apiVersion = 'v1', kind = 'List' } = value;
  if (kind === 'List' || items.length === 0) {
    const list = { ...value, apiVersion: String(apiVersion), kind: String(kind), items };
    return list;
  }
  return typedList(items, value) ?? plainList(items);
}

function toProtobuf(
  body: Body,
  items: readonly KubeObject[],
  discardUnknown: boolean,
  warn: Warn,
): Uint8Array {
  const whole = body.kind === 'List' ? typedList(items, { ...body }) : body;
  if (!whole) {
    throw new BerthError('usage', 'a protobuf body holds one object, or a list of one kind and version');
  }
  return encodeProtobuf(whole, {
    discardUnknown,
    onLost: (path) => warn(`${whole.kind} loses ${formatPath(path)}, which protobuf can't hold`),
  });
}

function checkTarget(to: string, manifests: readonly Manifest[]): void {
  const reaches = ({ object }: Manifest): boolean =>
    object.apiVersion === to || schemaOfVersion({ ...object, apiVersion: to }) !== undefined;
  const [first] = manifests;
  if (!first || manifests.some(reaches)) return;
  throw noConversion(first.object, to);
}

export function convert(
  documents: readonly Document[],
  options: ConvertOptions,
  warn: Warn,
): string | Uint8Array {
  const { output, to, discardUnknown = false } = options;
  const unpacked = documents.map((document) => ({ document, manifests: unpack(document) }));
  if (to)
    checkTarget(
      to,
      unpacked.flatMap(({ manifests }) => manifests),
    );
  const converted = unpacked.map(({ document, manifests }) => {
    const items = manifests.map((manifest) => convertObject(manifest, to, warn));
    return { items, body: repack(document, items) };
  });
  const items = converted.flatMap((each) => each.items);
  const single = converted.length === 1 && converted[0] ? converted[0].body : plainList(items);
  if (output === 'protobuf') return toProtobuf(single, items, discardUnknown, warn);
  for (const { value, origin } of discardUnknown ? [] : documents) {
    for (const { message, number } of unknownFieldsIn(value)) {
      warn(
        `${origin.file}: ${message} loses its unknown protobuf field ${number}, which has no name to go by`,
      );
    }
  }
  return output === 'yaml'
    ? formatYaml(converted.map(({ body }) => body))
    : `${JSON.stringify(single, null, 2)}\n`;
}
