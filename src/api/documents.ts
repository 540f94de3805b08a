/** From a YAML or JSON file to its documents, with a message that names the cause where that fails. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { BerthError } from './error.js';
import { looksLikeJson, tryParseJson } from './json.js';
import { formatBytes, INPUT_LIMITS } from './limits.js';
import { lineAt } from './locate.js';
import type { Origin } from './manifest.js';
import { parseYaml, YamlSyntaxError } from './yaml.js';

/** A top-level value of a file: an object, a list of them, or something that will be refused. */
export interface Document {
  readonly value: unknown;
  readonly origin: Origin;
}

/** What `name: {{ .Values.name }}` parses to: a map whose key is a map. */
const MAP_AS_KEY = '[object Object]';
const TEMPLATE_ACTION = /^[ \t-]*(?:[^\s#"'{]+:[ \t]+[^\s"'#{]*)?\{\{/m;
const HELM_EXPRESSION =
  /\{\{-?\s*(?:(?:if|with|range|toYaml) )?(?:\$?\.(?:Values|Release|Chart)\b|include ")/;

export const UNRENDERED =
  'this is a template that has not been rendered. Render it first, as in: helm template CHART | berth plan -f -';

function unrendered(text: string, file: string): BerthError {
  const offset = [TEMPLATE_ACTION, HELM_EXPRESSION].map((sign) => text.search(sign)).find((at) => at >= 0);
  const place = offset === undefined ? file : `${file}:${lineAt(text, offset)}`;
  return new BerthError('invalid-input', `${place}: ${UNRENDERED}`);
}

export function tooLarge(file: string): BerthError {
  return new BerthError(
    'limit-exceeded',
    `${file} is larger than ${formatBytes(INPUT_LIMITS.file)}. Split it, or, for a cluster dump, ` +
      `use \`kubectl get -o json\` saved as UTF-8, which may be up to ${formatBytes(INPUT_LIMITS.dump)}`,
  );
}

const tooDeep = (place: string): BerthError =>
  new BerthError(
    'limit-exceeded',
    `${place}: values are nested more than ${INPUT_LIMITS.nesting} deep, or an alias contains itself`,
  );

const tooManyAliases = (place: string): BerthError =>
  new BerthError(
    'limit-exceeded',
    `${place}: YAML aliases expand past the limit; write the repeated parts out`,
  );

function explain({ message, line }: YamlSyntaxError, text: string, file: string): BerthError {
  const place = `${file}:${line}`;
  const invalid = (cause: string): BerthError => new BerthError('invalid-input', `${place}: ${cause}`);
  if (message.includes('maxDepth')) return tooDeep(place);
  if (message.includes('maxTotalMergeKeys')) return tooManyAliases(place);
  if (/null byte|non-printable/.test(message)) {
    return invalid(
      'this is not text. Berth reads UTF-8, UTF-16 with a byte order mark, and Kubernetes protobuf',
    );
  }
  if (looksLikeJson(text)) {
    return invalid(
      message.includes('end of the stream') ? 'the JSON is cut short' : `invalid JSON: ${message}`,
    );
  }
  const nearby = text.split('\n', line).slice(-2).join('\n');
  if (TEMPLATE_ACTION.test(nearby) || HELM_EXPRESSION.test(text)) return unrendered(text, file);
  if (message.includes('tab characters') || /^ *\t/m.test(nearby)) {
    return invalid('YAML is indented with spaces, and this has a tab. Replace the tabs with spaces');
  }
  return invalid(`invalid YAML: ${message}`);
}

/** All that follows walks objects by recursion, so their depth is settled here. */
export function checkNesting(value: unknown, file: string, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= INPUT_LIMITS.nesting) throw tooDeep(file);
  if (Array.isArray(value)) for (const item of value) checkNesting(item, file, depth + 1);
  else for (const key in value) checkNesting((value as Record<string, unknown>)[key], file, depth + 1);
}

/** Walks the documents as if their aliases were written out, and stops when that grows too large. */
function checkExpansion(documents: readonly unknown[], text: string, file: string): void {
  let budget = text.length + INPUT_LIMITS.aliasExpansion;
  const visit = (value: unknown, depth: number): void => {
    budget -= typeof value === 'string' ? value.length + 1 : 1;
    if (budget < 0) throw tooManyAliases(file);
    if (typeof value !== 'object' || value === null) return;
    if (depth >= INPUT_LIMITS.nesting) throw tooDeep(file);
    if (Object.hasOwn(value, MAP_AS_KEY)) throw unrendered(text, file);
    if (!Array.isArray(value)) for (const key in value) budget -= key.length;
    for (const child of Object.values(value)) visit(child, depth + 1);
  };
  for (const document of documents) visit(document, 0);
}

function valuesOf(text: string, file: string): unknown[] {
  const json = tryParseJson(text);
  if (json) {
    for (const value of json) checkNesting(value, file);
    return json;
  }
  try {
    const documents = parseYaml(text);
    checkExpansion(documents, text, file);
    return documents;
  } catch (error) {
    throw error instanceof YamlSyntaxError ? explain(error, text, file) : error;
  }
}

/** The documents that aren't empty. */
export function parseDocuments(content: string | Uint8Array, file: string): Document[] {
  if (content.length > INPUT_LIMITS.file) throw tooLarge(file);
  const text = legacyHookDecode(typeof content === 'string' ? Buffer.from(content) : content);
  return valuesOf(text, file)
    .map((value, document) => ({ value, origin: { file, text, document, path: [] } }))
    .filter(({ value }) => value !== null && value !== undefined);
}
