import { expect, it } from 'vitest';
import { zeros } from './zeros.js';

it('gives arrays of zeros that share no element', () => {
  const lengths = [0, 1, 1000, 4096, 4096, 4096, 4096, 4097, 20_000, 7];
  const arrays = lengths.map((length, index) => {
    const array = zeros(length);
    expect([array.length, array.some(Boolean)]).toEqual([length, false]);
    return array.fill(index + 1);
  });
  expect(arrays.filter((array, index) => array.some((value) => value !== index + 1))).toEqual([]);
});
