/** Questions about a parsed expression. */
import type { ASTNode } from '@marcbachmann/cel-js';

export function childrenOf(node: ASTNode): readonly ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
      return [];
    case '!_':
    case '-_':
      return [node.args];
    case '.':
    case '.?':
      return [node.args[0]];
    case 'call':
      return node.args[1];
    case 'rcall':
      return [node.args[1], ...node.args[2]];
    case 'map':
      return node.args.flat();
    default:
      return node.args;
  }
}

export function isName(node: ASTNode, name: string): boolean {
  return node.op === 'id' && node.args === name;
}

export function stringOf(node: ASTNode | undefined): string | undefined {
  return node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

/** The argument counts of each macro that loops, with one variable and with two. */
const LOOPS = new Map<string, readonly [one: number[], two: number[]]>([
  ['all', [[2], [3]]],
  ['exists', [[2], [3]]],
  ['exists_one', [[2], [3]]],
  ['existsOne', [[], [3]]],
  ['filter', [[2], []]],
  ['map', [[2, 3], []]],
  ['sortBy', [[2], []]],
  ['transformList', [[], [3, 4]]],
  ['transformMap', [[], [3, 4]]],
  ['transformMapEntry', [[], [3, 4]]],
]);

export interface Loop {
  readonly name: string;
  readonly range: ASTNode;
  readonly variables: readonly ASTNode[];
  /** What runs for each element: a test, a result, or both. */
  readonly bodies: readonly ASTNode[];
}

export function asLoop(node: ASTNode): Loop | undefined {
  if (node.op !== 'rcall') return undefined;
  const [name, range, args] = node.args;
  const count = 1 + (LOOPS.get(name)?.findIndex((counts) => counts.includes(args.length)) ?? -1);
  return count ? { name, range, variables: args.slice(0, count), bodies: args.slice(count) } : undefined;
}

export interface Binding {
  readonly name: string;
  readonly value: ASTNode;
  readonly body: ASTNode;
}

/** `cel.bind(name, value, body)`. */
export function asBinding(node: ASTNode): Binding | undefined {
  if (node.op !== 'rcall' || node.args[0] !== 'bind' || !isName(node.args[1], 'cel')) return undefined;
  const [name, value, body] = node.args[2];
  return name?.op === 'id' && value && body ? { name: name.args, value, body } : undefined;
}

/** Whether a node is `device.attributes` or `device.capacity`. */
export function isDomainMap(node: ASTNode): boolean {
  return node.op === '.' && isName(node.args[0], 'device') && /^(attributes|capacity)$/.test(node.args[1]);
}
