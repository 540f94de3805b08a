import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BerthError } from '../api/error.js';
import { type Frame, readFrames } from './watch-frames.js';

const frames = fc.array(
  fc.record({
    type: fc.constantFrom('ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'),
    object: fc.record({
      metadata: fc.record({ name: fc.string({ unit: 'binary' }), resourceVersion: fc.nat().map(String) }),
    }),
  }),
);
const streamOf = (values: unknown[]) =>
  Buffer.from(values.map((each) => `${JSON.stringify(each)}\n`).join(''));

async function read(bytes: Buffer, chunkSize: number) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, index) =>
    bytes.subarray(index * chunkSize, (index + 1) * chunkSize),
  );
  const seen: Frame[] = [];
  const error = await readFrames(Readable.from(chunks), (frame) => seen.push(frame)).catch((cause) => cause);
  return { seen, error };
}
const chunkSizes = fc.integer({ min: 1, max: 200 });

it('gives exactly the whole lines, wherever the stream is split or ends', () =>
  fc.assert(
    fc.asyncProperty(frames, chunkSizes, fc.nat(1000), async (sent, chunkSize, length) => {
      const bytes = streamOf(sent).subarray(0, length);
      const wholeLines = bytes.filter((byte) => byte === 0x0a).length;
      expect(await read(bytes, chunkSize)).toEqual({ seen: sent.slice(0, wholeLines), error: undefined });
    }),
  ));

it('gives usable events or a plain error, whatever the bytes', () => {
  const damaged = fc
    .tuple(frames, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }))
    .map(([sent, changes]) => {
      const bytes = streamOf(sent);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      return bytes;
    });
  const metadata = fc.record({ name: fc.jsonValue(), resourceVersion: fc.jsonValue() }, { requiredKeys: [] });
  const misshapen = fc.record({
    type: fc.oneof(fc.constantFrom('ADDED', 'BOOKMARK', 'ERROR'), fc.jsonValue()),
    object: fc.oneof(fc.record({ metadata }), fc.jsonValue()),
  });
  const streams = fc.oneof(damaged, fc.array(fc.oneof(misshapen, fc.jsonValue())).map(streamOf));
  return fc.assert(
    fc.asyncProperty(streams, chunkSizes, async (bytes, chunkSize) => {
      const { seen, error } = await read(bytes, chunkSize);
      if (error) expect(error).toBeInstanceOf(BerthError);
      for (const { type, object } of seen) {
        if (type === 'ERROR') continue;
        expect(object.metadata.resourceVersion).toBeTypeOf('string');
        if (type !== 'BOOKMARK') expect(object.metadata.name).toBeTypeOf('string');
      }
    }),
    { numRuns: 500 },
  );
});

it('refuses a line that never ends', async () => {
  const { error } = await read(Buffer.alloc(65 * 2 ** 20, 'x'), 2 ** 20);
  expect(error.message).toContain('over 64 MiB');
});
