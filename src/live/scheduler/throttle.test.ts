import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Throttle } from './throttle.js';

it('keeps to its slots, in order, and frees the slot of a request that fails', async () => {
  const throttle = new Throttle(2, undefined, new AbortController().signal);
  const started: string[] = [];
  let running = 0;
  const request = (name: string) => async () => {
    started.push(`${name}${++running}`);
    await nextTurn();
    running--;
    throw new Error('refused');
  };
  await Promise.allSettled(['a', 'b', 'c', 'd'].map((name) => throttle.run(request(name))));
  expect(started).toEqual(['a1', 'b2', 'c2', 'd2']);
});

it('lets a burst through and holds back the rest', async () => {
  const stop = new AbortController();
  const throttle = new Throttle(10, { qps: 0.001, burst: 2 }, stop.signal);
  const results = Promise.allSettled([1, 2, 3].map(() => throttle.run(async () => {})));
  await nextTurn();
  stop.abort();
  expect((await results).map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected']);
});
