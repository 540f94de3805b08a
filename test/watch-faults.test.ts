/** The client against a server that misbehaves on cue, in ways that a real one can't be made to. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Client } from '../src/sources/client.js';
import { resourceOf } from '../src/sources/discovery.js';
import { list } from '../src/sources/list.js';
import { listAndWatch, type WatchEvent } from '../src/sources/watch.js';
import { eventually } from './support/wait.js';

type Answer = (response: ServerResponse, query: URLSearchParams) => unknown;

const NODES = resourceOf('Node');
const node = (name: string, version: number) => ({ metadata: { name, resourceVersion: String(version) } });
const frame = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const page =
  (version: number, names: string[], next?: string): Answer =>
  (response) => {
    const metadata = { resourceVersion: String(version), continue: next };
    response.end(JSON.stringify({ metadata, items: names.map((name) => node(name, version)) }));
  };
const refusal =
  (code: number, headers = {}): Answer =>
  (response) =>
    response.writeHead(code, headers).end(JSON.stringify({ code, message: `refused with ${code}` }));
const sending =
  (text: string): Answer =>
  (response) =>
    response.end(text);
const silence: Answer = (response) => response.flushHeaders();

/** Answers each request with the next answer, and those after the last with silence. */
async function serve(answers: Answer[]) {
  const queries: URLSearchParams[] = [];
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.split('?')[1]);
    (answers[queries.push(query) - 1] ?? silence)(response, query);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const client = new Client({
    cluster: { server: `http://127.0.0.1:${port}` },
    user: {},
    namespace: 'default',
  });
  onTestFinished(async () => {
    await client.close();
    server.close().closeAllConnections();
  });
  return { client, queries };
}

function describeEvent(event: WatchEvent) {
  if (event.type === 'listed') return `listed ${event.objects.map(({ metadata }) => metadata.name).join()}`;
  return 'object' in event ? `${event.type} ${event.object.metadata.name}` : event.type;
}

/** Watches until the node `last` is put. */
async function watch(answers: Answer[], silenceMs?: number) {
  const { client, queries } = await serve(answers);
  const events: string[] = [];
  const done = new AbortController();
  await listAndWatch(client, NODES, { signal: done.signal, silenceMs }, (event) => {
    if (describeEvent(event) === 'put last') done.abort();
    else events.push(describeEvent(event));
  });
  return { events, versions: queries.map((query) => query.get('resourceVersion')) };
}
const last = sending(frame('ADDED', node('last', 999)));

describe('a list', () => {
  it('follows its pages, and starts over when they expire', async () => {
    const { client, queries } = await serve([
      page(1, ['a'], 'x'),
      refusal(410),
      page(2, ['b'], 'y'),
      page(2, ['c']),
    ]);
    const { objects, resourceVersion } = await list(client, NODES);
    expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual(['Node b', 'Node c']);
    expect(resourceVersion).toBe('2');
    expect(queries.map((query) => query.get('continue'))).toEqual([null, 'x', null, 'y']);
  });

  it('gives up after ten retries', async () => {
    const { client, queries } = await serve(Array(20).fill(refusal(429, { 'retry-after': '0' })));
    await expect(list(client, NODES)).rejects.toThrow('refused with 429');
    expect(queries).toHaveLength(11);
  });

  it.each([
    ['<html>Sign in</html>', 'its answer is not JSON'],
    ['{}', 'did not answer with a list of nodes'],
  ])('refuses the answer %s', async (text, message) => {
    await expect(list((await serve([sending(text)])).client, NODES)).rejects.toThrow(message);
  });
});

it('does not repeat a write whose connection broke', async () => {
  const { client, queries } = await serve([(response) => response.destroy(), sending('{}')]);
  await expect(client.send({ method: 'POST', path: '/', body: {} })).rejects.toThrow(
    "can't reach the cluster",
  );
  expect(queries).toHaveLength(1);
});

describe('a watch', () => {
  it('resumes from a bookmark', async () => {
    expect(await watch([page(1, ['a']), sending(frame('BOOKMARK', node('', 7))), last])).toEqual({
      events: ['listed a'],
      versions: [null, '1', '7'],
    });
  });

  it.each([
    ['as a status', refusal(410)],
    ['as an event', sending(frame('ERROR', { code: 410 }))],
    [
      'after a restore',
      sending(frame('ERROR', { code: 504, message: 'Timeout: Too large resource version: 1' })),
    ],
  ])('lists again when its history is gone, %s', async (_, gone) => {
    expect(await watch([page(1, ['a']), gone, page(5, ['b']), last])).toEqual({
      events: ['listed a', 'listed b'],
      versions: [null, '1', null, '5'],
    });
  });

  it.each([
    [500, [null, '1', null, '5']],
    [429, [null, '1', '1']],
  ])('lists again after an error in the stream, unless it is throttling: %i', async (code, versions) => {
    const relist = code === 429 ? [] : [page(5, ['b'])];
    const result = await watch([page(1, ['a']), sending(frame('ERROR', { code })), ...relist, last]);
    expect(result.versions).toEqual(versions);
  });

  it('leaves a silent connection', async () => {
    const { events } = await watch([page(1, ['a']), silence, last], 1000);
    expect(events).toEqual(['listed a', 'lost', 'regained']);
  });

  it('waits as long as Retry-After says', async () => {
    const times: number[] = [];
    const timed =
      (answer: Answer): Answer =>
      (...args) =>
        times.push(performance.now()) && answer(...args);
    const { events } = await watch([
      page(1, ['a']),
      timed(refusal(429, { 'retry-after': '1' })),
      timed(last),
    ]);
    expect(events).toEqual(['listed a']);
    expect(times[1]! - times[0]!).toBeGreaterThan(990);
  });

  it('gives up on a kind that is forbidden from the start, but not on a later refusal', async () => {
    await expect(watch([refusal(403)])).rejects.toMatchObject({ code: 'forbidden' });
    const { events } = await watch([page(1, ['a']), sending(''), refusal(403), refusal(503), last]);
    expect(events).toEqual(['listed a', 'lost', 'regained']);
  });

  it('ends when its client is closed', async () => {
    const { client, queries } = await serve([page(1, ['a'])]);
    const watching = listAndWatch(client, NODES, { signal: new AbortController().signal }, () => {});
    await eventually('the watch', () => queries.length === 2);
    await client.close();
    await expect(watching).resolves.toBeUndefined();
  });

  it('reports each change once and in order, however the stream is split, cut or garbled', async () => {
    const change = fc.record({
      type: fc.constantFrom('ADDED', 'MODIFIED', 'DELETED'),
      name: fc.string({ unit: 'binary' }),
    });
    const garbage = fc.oneof(
      fc.json(),
      fc.string(),
      fc.constantFrom('{"type":"ADDED","object":{}}', '{"type":"ERROR"}'),
    );
    const fault = fc.record({
      atByte: fc.nat(600),
      chunkSize: fc.integer({ min: 1, max: 90 }),
      ending: fc.oneof(
        fc.constantFrom('end', 'reset'),
        garbage.map((text) => `\n${text}\n`),
      ),
    });
    const scenario = fc.tuple(fc.array(change, { maxLength: 12 }), fc.array(fault, { maxLength: 3 }));
    const play = async ([changes, faults]: typeof scenario extends fc.Arbitrary<infer T> ? T : never) => {
      const frames = changes.map(({ type, name }, index) => frame(type, node(`n${name}`, index + 1)));
      const since = (query: URLSearchParams) => frames.slice(Number(query.get('resourceVersion'))).join('');
      const faulty = faults.map(
        ({ atByte, chunkSize, ending }): Answer =>
          async (response, query) => {
            const bytes = Buffer.from(since(query)).subarray(0, atByte);
            for (let at = 0; at < bytes.length; at += chunkSize) {
              response.write(bytes.subarray(at, at + chunkSize));
              await nextTurn();
            }
            if (ending === 'reset') response.destroy();
            else response.end(ending === 'end' ? '' : ending);
          },
      );
      const whole: Answer = (response, query) =>
        response.end(since(query) + frame('ADDED', node('last', 999)));
      const { events } = await watch([page(0, []), ...faulty, whole]);
      expect(events.filter((event) => event !== 'lost' && event !== 'regained')).toEqual([
        'listed ',
        ...changes.map(({ type, name }) => `${type === 'DELETED' ? 'deleted' : 'put'} n${name}`),
      ]);
    };
    // Most of a run is back-off, so the runs go side by side.
    await Promise.all(fc.sample(scenario, 150).map(play));
  });
});
