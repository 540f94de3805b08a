/** From the content of a file to the objects in it. */
import { parseDocuments } from './documents.js';
import type { Manifest } from './manifest.js';
import { unpack } from './unpack.js';

/** Reads YAML or JSON, and opens lists. `file` is the name that messages use. */
export function parseManifests(content: string | Uint8Array, file: string): Manifest[] {
  return parseDocuments(content, file).flatMap(unpack);
}
