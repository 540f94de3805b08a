/** The string functions that the library lacks or runs differently. Regular expressions are RE2's, so none backtracks. */
import type { RE2JS } from 're2js';
import { memoize } from '../../api/memo.js';
import { spendOnText } from '../cost.js';
import { fail, re2 } from '../library.js';
import { OURS } from '../rewrite.js';
import type { FunctionTable } from './table.js';

export const compileRegex = memoize(100, (pattern: string): RE2JS => {
  try {
    return re2().RE2JS.compile(pattern);
  } catch (error) {
    return fail(error instanceof Error ? error.message : String(error));
  }
});

function findAll(text: string, pattern: string, limit = -1n): string[] {
  spendOnText((text.length + 1) * Math.ceil(pattern.length / 4));
  const matcher = compileRegex(pattern).matcher(text);
  const found: string[] = [];
  let end = -1;
  while ((limit < 0n || found.length < limit) && matcher.find()) {
    // Go skips an empty match that touches the match before it.
    if (matcher.end() > end) found.push(matcher.group() ?? '');
    end = matcher.end();
  }
  return found;
}

function split(text: string, separator: string, limit = -1n): string[] {
  spendOnText(text.length);
  const parts = separator ? text.split(separator) : Array.from(text);
  if (limit < 0n || parts.length <= limit) return parts;
  const whole = Number(limit) - 1;
  return whole < 0 ? [] : [...parts.slice(0, whole), parts.slice(whole).join(separator)];
}

function join(parts: readonly string[], separator = ''): string {
  spendOnText(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old ? text.split(old) : ['', ...Array.from(text), ''];
  const replaced = limit < 0n ? parts.length : Number(limit) + 1;
  return [join(parts.slice(0, replaced), replacement), ...parts.slice(replaced)].join(old);
}

function charAt(text: string, index: bigint): string {
  spendOnText(text.length);
  return [...Array.from(text), ''][Number(index)] ?? fail(`index out of range: ${index}`);
}

const RADIX: Readonly<Record<string, number>> = { d: 10, b: 2, o: 8, x: 16, X: 16 };

function formatValue(value: unknown, verb: string, precision: number): string {
  const radix = RADIX[verb];
  if (radix && typeof value === 'bigint') {
    return verb === 'X' ? value.toString(radix).toUpperCase() : value.toString(radix);
  }
  if (verb === 'f' && typeof value === 'number') return value.toFixed(precision);
  if (verb === 's' && typeof value !== 'object') return `${value as string | number | bigint | boolean}`;
  return fail(`format: Berth cannot write this value with %${verb}`);
}

function format(template: string, values: readonly unknown[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d\d?))?(.?)/gs, (_, precision: string | undefined, verb: string) => {
    if (verb === '%') return verb;
    if (next >= values.length) fail(`index ${next} out of range`);
    const text = formatValue(values[next++], verb, Number(precision ?? 6));
    spendOnText(text.length);
    return text;
  });
}

function mapRuns(text: string, runs: RegExp, change: (run: string) => string): string {
  spendOnText(text.length);
  return text.replace(runs, change);
}

export const STRING_FUNCTIONS: FunctionTable = {
  [`string.${OURS}matches(string): bool`]: (text: string, pattern: string) =>
    findAll(text, pattern, 1n).length > 0,
  'string.find(string): string': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  [`string.${OURS}lowerAscii(): string`]: (text: string) =>
    mapRuns(text, /[A-Z]+/g, (run) => run.toLowerCase()),
  [`string.${OURS}upperAscii(): string`]: (text: string) =>
    mapRuns(text, /[a-z]+/g, (run) => run.toUpperCase()),
  [`string.${OURS}split(string): list<string>`]: split,
  [`string.${OURS}split(string, int): list<string>`]: split,
  [`list<string>.${OURS}join(): string`]: join,
  [`list<string>.${OURS}join(string): string`]: join,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string.charAt(int): string': charAt,
  'string.format(list): string': format,
  [`${OURS}strings_quote(string): string`]: (text: string) => {
    spendOnText(text.length);
    return JSON.stringify(text);
  },
};
