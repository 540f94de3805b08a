/** The one rule for which values of an object may be secret. It goes by field names, so it holds for any kind. */
import { type Fields, isFields } from '../objects/field-patterns.js';
import { LAST_APPLIED } from '../objects/labels.js';
import { groupOf } from '../objects/objects.js';
import { isList, withEntries } from '../objects/plain-data.js';
import { tryParseQuantity } from '../objects/quantity.js';
import { shapeNamed } from '../schema/shape.js';
import { isDigest } from './digest.js';
import * as harmless from './harmless.js';

/** Booleans and empty strings tell nothing. */
export type Secret = string | number;

/** What one cluster's admission policies read, beside what is always kept. */
export interface Needs {
  annotation(key: string): boolean;
  /** Whether a policy takes the object as its parameters. */
  content(object: Fields): boolean;
}

/** A part of an object. The items of a list are in the same place as the list, under the same key. */
interface Place {
  isSecret(value: Secret, key: string): boolean;
  /** The place of a field of `holder`. This one, if left out. */
  at?(key: string, holder: Fields): Place;
}

/** A field's name, and not that of a resource such as `example.com/token`. */
const CREDENTIAL =
  /^[^/]*(passw(or)?d|passphrase|token|secret|credentials?|(api|access|private|secret)[_-]?key)$/i;
const URL_WITH_USER = /:\/\/[^\s/@]+@/;

const KEPT: Place = { isSecret: () => false };
const SECRET: Place = { isSecret: () => true };
const secretUnless = (isHarmless: (text: string, key: string) => boolean): Place => ({
  isSecret: (value, key) => !isHarmless(String(value), key),
});

const ARGUMENTS = secretUnless((text) => harmless.ARGUMENT.test(text));
const AMOUNTS = secretUnless((text) => tryParseQuantity(text) !== undefined);
const MOUNT_OPTIONS = secretUnless((text) => text.split(',').every((one) => harmless.MOUNT_OPTION.test(one)));
const ANNOTATIONS = secretUnless(
  (text, key) => /^(true|false|enabled|disabled)$/.test(text) || harmless.ANNOTATION.test(key),
);

/** Environment variables and HTTP headers. */
const NAMED_VALUES: Place = {
  isSecret: (_, key) => key !== 'name',
  at: (key) => (key === 'valueFrom' ? KNOWN : NAMED_VALUES),
};

const HTTP_GET: Place = {
  isSecret: (value, key) => key === 'path' && String(value).includes('?'),
  at: (key) => (key === 'path' ? HTTP_GET : placeInKnown(key, {})),
};

/** The message is the program's own, unless the runtime couldn't start it. */
const TERMINATED: Place = {
  isSecret: () => false,
  at: (key, { reason }) =>
    key === 'message' && reason !== 'StartError' && reason !== 'ContainerCannotRun' ? SECRET : KEPT,
};

/** Where Berth knows the fields, all is kept but the places that take free text for a program. */
const KNOWN: Place = {
  isSecret: (value, key) =>
    CREDENTIAL.test(key) || (typeof value === 'string' && value.includes('@') && URL_WITH_USER.test(value)),
  at: placeInKnown,
};

/** Where it doesn't, all text is secret but for the parts that custom resources borrow from Kubernetes. */
const CUSTOM: Place = {
  isSecret: (value, key) =>
    KNOWN.isSecret(value, key) ||
    (typeof value === 'string' && !harmless.CUSTOM_FIELD.test(key) && !harmless.CLAIM_URI.test(value)),
  at: placeInCustom,
};

const PARAMETERS: Place = {
  isSecret: (value, key) => !harmless.STORAGE_PARAMETER.test(key) && CUSTOM.isSecret(value, key),
  at: () => PARAMETERS,
};

function byField(places: readonly (readonly [Place, string])[]): ReadonlyMap<string, Place> {
  return new Map(places.flatMap(([place, keys]) => keys.split(' ').map((key) => [key, place] as const)));
}

/** Users choose the keys of the maps that are kept, and a label may well be called `env`. */
const IN_ANY_KIND = [
  [KEPT, 'labels matchLabels nodeSelector'],
  [ANNOTATIONS, 'annotations'],
  [NAMED_VALUES, 'env httpHeaders'],
  [ARGUMENTS, 'command args'],
  [MOUNT_OPTIONS, 'mountOptions'],
  [SECRET, 'stringData binaryData'],
] as const;

const IN_KNOWN = byField([
  ...IN_ANY_KIND,
  [KEPT, 'selector nodeLabels managedFields attributes capacity counters images openAPIV3Schema'],
  [SECRET, 'data volumeAttributes attachmentMetadata gmsaCredentialSpec userData customData'],
  [PARAMETERS, 'parameters'],
  [HTTP_GET, 'httpGet'],
  [TERMINATED, 'terminated'],
]);

const IN_CUSTOM = byField([
  ...IN_ANY_KIND,
  [KNOWN, 'affinity tolerations topologySpreadConstraints matchExpressions volumeClaimTemplates'],
  [KNOWN, 'selector secretKeyRef configMapKeyRef securityContext podSecurityContext'],
  [AMOUNTS, 'requests limits minAllowed maxAllowed minResources target lowerBound upperBound'],
]);

function placeInKnown(key: string, holder: Fields): Place {
  // A flexVolume's, and not those of a dnsConfig.
  if (key === 'options' && 'driver' in holder) return SECRET;
  return IN_KNOWN.get(key) ?? KNOWN;
}

function placeInCustom(key: string, holder: Fields): Place {
  if (key === 'data' && holder.kind === 'Secret') return SECRET;
  const podSpec = isList(holder.containers) ? shapeNamed('PodSpec') : undefined;
  if (podSpec?.type === 'struct' && podSpec.fields.has(key)) return placeInKnown(key, holder);
  return IN_CUSTOM.get(key) ?? CUSTOM;
}

function placeInObject(key: string, object: Fields, needs: Needs | undefined): Place {
  const { apiVersion, kind, metadata } = object;
  if (key === 'metadata' || key === 'apiVersion' || key === 'kind') return KNOWN;
  if (kind === 'Secret') return key === 'type' ? KEPT : SECRET;
  const name = kind === 'ConfigMap' && isFields(metadata) ? String(metadata.name) : '';
  if (harmless.CONFIG_MAP.test(name) || needs?.content(object)) return KEPT;
  // The kubelet's events quote probes and hooks, with what they printed.
  if (kind === 'Event' && (key === 'message' || key === 'note')) return SECRET;
  if (kind === 'ControllerRevision' && key === 'data') return CUSTOM;
  const isKnown = typeof apiVersion === 'string' && harmless.KNOWN_GROUP.test(groupOf(apiVersion) || 'core');
  return isKnown ? placeInKnown(key, object) : placeInCustom(key, object);
}

interface Walk {
  readonly replace: (secret: Secret) => string;
  readonly needs?: Needs;
}

function replacedIn(value: unknown, key: string, place: Place, walk: Walk): unknown {
  if (place === KEPT || value === '') return value;
  if (typeof value === 'string' || typeof value === 'number') {
    if (place === ANNOTATIONS && key === LAST_APPLIED) return replacedInRecord(String(value), walk);
    if (place === ANNOTATIONS && walk.needs?.annotation(key)) return value;
    return isDigest(value) || place.isSecret(value, key) ? walk.replace(value) : value;
  }
  if (isList(value)) {
    const items = value.map((item) => replacedIn(item, key, place, walk));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  return isFields(value)
    ? replacedInFields(value, (inner) => place.at?.(inner, value) ?? place, walk)
    : value;
}

function replacedInFields(fields: Fields, placeOf: (key: string) => Place, walk: Walk): Fields {
  let changes: [string, unknown][] | undefined;
  for (const key in fields) {
    const replaced = replacedIn(fields[key], key, placeOf(key), walk);
    if (replaced !== fields[key]) (changes ??= []).push([key, replaced]);
  }
  return changes ? withEntries(fields, Object.fromEntries(changes)) : fields;
}

/** A three-way merge needs to know which fields were last applied, so the record keeps its structure. */
function replacedInRecord(text: string, walk: Walk): string {
  const record = parseRecord(text);
  if (!record) return walk.replace(text);
  const replaced = withSecretsReplaced(record, walk.replace, walk.needs);
  return replaced === record ? text : `${JSON.stringify(replaced)}\n`;
}

/** Undefined for a damaged one. */
export function parseRecord(text: string | undefined): Fields | undefined {
  try {
    const value: unknown = text ? JSON.parse(text) : undefined;
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Digests count as secret values. An object that has none is returned as it is. */
export function withSecretsReplaced<T extends object>(
  object: T,
  replace: (secret: Secret) => string,
  needs?: Needs,
): T {
  const fields = object as Fields;
  return replacedInFields(fields, (key) => placeInObject(key, fields, needs), { replace, needs }) as T;
}

export function holdsSecret(object: object): boolean {
  return withSecretsReplaced(object, () => '') !== object;
}

/** The same for a pod template, or another part of a built-in kind, whether its secrets are digests or not. */
export function withoutSecrets(part: object): unknown {
  return replacedIn(part, '', KNOWN, { replace: () => '' });
}
