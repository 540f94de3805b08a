import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { placeAmongNodes } from './among-nodes.js';
import type { Preference, StellarNode } from './service.js';

const at = (id: string, labels: Record<string, string> = {}): StellarNode => ({
  id,
  address: `${id}:9000`,
  labels,
});
const NODES = [
  at('c', { env: 'prod', region: 'east' }),
  at('a', { env: 'qa' }),
  at('b', { env: 'prod', region: '' }),
];

function place(replicas: number | bigint, preference?: Partial<Preference>, nodes = NODES) {
  const placementPreference = preference && { nodeIds: [], labels: {}, ...preference };
  const service = { name: 'web', labels: [], replicas: BigInt(replicas), placementPreference };
  return placeAmongNodes(service, nodes).map(({ id }) => id);
}

describe('placeAmongNodes', () => {
  it.each<[string, number, Partial<Preference> | undefined, string]>([
    ['takes 0 for 1', 0, undefined, 'c'],
    ['sorts when there are just enough', 3, undefined, 'abc'],
    ['goes round in the given order', 4, undefined, 'cabc'],
    ['takes an empty preference for none', 2, {}, 'ac'],
    ["keeps the nodes' order, not that of the ids", 3, { nodeIds: ['b', 'c'] }, 'cbc'],
    [
      'counts a node once if it is named and matches',
      3,
      { nodeIds: ['a', 'a'], labels: { env: 'qa' } },
      'aaa',
    ],
    ['needs every label', 1, { labels: { env: 'qa', region: 'east' } }, ''],
    ["matches an empty value only with a node's empty one", 2, { labels: { region: '' } }, 'bb'],
    ['finds no label on the prototype', 1, { labels: { constructor: '' } }, ''],
  ])('%s', (_, replicas, preference, ids) => {
    expect(place(replicas, preference).join('')).toBe(ids);
  });

  it('merges nodes of one id only under a preference', () => {
    const twins = [at('a'), at('a'), at('b')];
    expect(place(2, undefined, twins)).toEqual(['a', 'a']);
    expect(place(2, { nodeIds: ['a', 'b'] }, twins)).toEqual(['a', 'b']);
  });

  it('refuses more replicas than the limit, up to the largest uint64', () => {
    expect(place(100_000)).toHaveLength(100_000);
    for (const replicas of [100_001n, 2n ** 32n, 2n ** 64n - 1n]) {
      expect(() => place(replicas)).toThrow(`service.replicas is ${replicas}, and the limit is 100000`);
    }
  });

  it('gives every replica a node, and no node two more than another', () => {
    fc.assert(
      fc.property(
        fc.uniqueArray(fc.string(), { minLength: 1 }),
        fc.integer({ min: 1, max: 50 }),
        (ids, replicas) => {
          const placed = place(
            replicas,
            undefined,
            ids.map((id) => at(id)),
          );
          const counts = ids.map((id) => placed.filter((each) => each === id).length);
          expect(placed).toHaveLength(replicas);
          expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
        },
      ),
    );
  });
});
