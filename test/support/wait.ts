/** Waiting for things that happen in other processes. */
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

type Truthy<T> = Exclude<T, false | undefined | null | 0 | ''>;

/** Polls until `check` gives something truthy. An error counts as "not yet", and is the cause if time runs out. */
export async function eventually<T>(
  what: string,
  check: () => T | Promise<T>,
  seconds = 120,
): Promise<Truthy<T>> {
  const deadline = performance.now() + seconds * 1000;
  let cause: unknown;
  while (performance.now() < deadline) {
    try {
      const value = await check();
      if (value) return value as Truthy<T>;
    } catch (error) {
      cause = error;
    }
    await sleep(100);
  }
  throw new Error(`waited ${seconds} s for ${what}`, { cause });
}

export async function unusedPort(): Promise<number> {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}
