/** JSON in pieces, because a large answer is longer than a string may be. */
import { printable } from './printable.js';

/** Each item of a top-level list goes on a line of its own, which suits grep and diff. */
export function* jsonText(answer: object): Generator<string> {
  let separator = '{\n';
  for (const [key, value] of Object.entries(answer)) {
    if (value === undefined) continue;
    yield `${separator}${JSON.stringify(key)}: `;
    separator = ',\n';
    if (!Array.isArray(value) || value.length === 0) {
      yield stringify(value);
      continue;
    }
    for (const [index, item] of value.entries()) yield `${index ? ',' : '['}\n  ${stringify(item)}`;
    yield '\n]';
  }
  yield '\n}\n';
}

/** JSON escapes only the first block of control characters, and a terminal obeys the second too. */
function stringify(value: unknown): string {
  return printable(JSON.stringify(value));
}
