/** Objects from files, folders and standard input. */
import { TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { type Document, parseDocuments, tooLarge } from '../api/documents.js';
import { BerthError } from '../api/error.js';
import { formatBytes, INPUT_LIMITS } from '../api/limits.js';
import type { Manifest } from '../api/manifest.js';
import type { KubeObject } from '../api/objects.js';
import { isProtobuf } from '../api/protobuf/magic.js';
import { toStored } from '../api/stored.js';
import { unpack } from '../api/unpack.js';
import { JsonDumpReader } from './json-dump.js';
import { chunksOf, filesAt, nameOf } from './paths.js';

export interface ReadOptions {
  /** Also read the folders within a folder. */
  readonly recursive?: boolean;
}

/** JSON past this size is read an item at a time, which takes less memory but forgets line numbers. */
const STREAMED_FROM = 16 * 2 ** 20;

const opensJsonObject = (bytes: Buffer): boolean => /^\s*\{\s*"/.test(bytes.toString('utf8', 0, 4096));

/** Reads until the input ends or passes `limit` bytes. */
async function gather(chunks: AsyncIterator<Buffer>, limit: number, start: Buffer[] = []): Promise<Buffer> {
  const gathered = [...start];
  for (let size = 0; size <= limit; ) {
    const { done, value } = await chunks.next();
    if (done) break;
    gathered.push(value);
    size += value.length;
  }
  return Buffer.concat(gathered);
}

async function streamJson(
  start: Buffer,
  rest: AsyncIterable<Buffer>,
  file: string,
  emit: (document: Document) => void,
): Promise<void> {
  const [decoder, reader] = [new TextDecoder(), new JsonDumpReader(file, emit)];
  let size = start.length;
  reader.write(decoder.decode(start, { stream: true }));
  for await (const chunk of rest) {
    size += chunk.length;
    if (size > INPUT_LIMITS.dump) {
      throw new BerthError('limit-exceeded', `${file} is larger than ${formatBytes(INPUT_LIMITS.dump)}`);
    }
    reader.write(decoder.decode(chunk, { stream: true }));
  }
  reader.end();
}

async function readFile(path: string, emit: (document: Document) => void): Promise<void> {
  const [file, chunks] = [nameOf(path), chunksOf(path)];
  try {
    let bytes = await gather(chunks, STREAMED_FROM);
    if (bytes.length > STREAMED_FROM) {
      if (opensJsonObject(bytes)) return await streamJson(bytes, chunks, file, emit);
      bytes = await gather(chunks, INPUT_LIMITS.file - bytes.length, [bytes]);
      if (bytes.length > INPUT_LIMITS.file) throw tooLarge(file);
    }
    if (isProtobuf(bytes, file)) {
      const { protobufDocument } = await import('../api/protobuf/decode.js');
      emit(protobufDocument(bytes, file));
    } else for (const document of parseDocuments(bytes, file)) emit(document);
  } finally {
    await chunks.return(undefined);
  }
}

async function readAll(
  paths: readonly string[],
  recursive: boolean,
  emit: (document: Document) => void,
): Promise<void> {
  for (const path of paths) for (const file of await filesAt(path, recursive)) await readFile(file, emit);
}

/** The documents that `-f` names, in order, with their lists unopened. */
export async function readDocuments(
  paths: readonly string[],
  { recursive = false }: ReadOptions = {},
): Promise<Document[]> {
  const documents: Document[] = [];
  await readAll(paths, recursive, (document) => documents.push(document));
  // When the first command of `helm template | berth plan -f -` fails, the plan must not pass.
  if (paths.length > 0 && documents.length === 0) {
    throw new BerthError('invalid-input', `found no objects in ${paths.map(nameOf).join(', ')}`);
  }
  return documents;
}

/** The objects that `-f` names, in order and as they were written. */
export async function readManifests(paths: readonly string[], options?: ReadOptions): Promise<Manifest[]> {
  return (await readDocuments(paths, options)).flatMap(unpack);
}

/** The objects that `--cluster` names, as an API server would hold them. */
export async function readClusterFiles(
  paths: readonly string[],
  warn: (message: string) => void,
): Promise<KubeObject[]> {
  const objects: KubeObject[] = [];
  await readAll(paths, true, (document) => {
    for (const manifest of unpack(document)) objects.push(toStored(manifest, warn));
  });
  if (objects.length === 0) warn(`found no objects in ${paths.map(nameOf).join(', ')}`);
  return objects;
}
