/**
 * Turns a selector as Kubernetes reads it into one that the CEL library runs with the same result.
 * The library lacks some macros and won't let a built-in be replaced, so calls are redirected to functions of ours.
 */
import type { ASTNode } from '@marcbachmann/cel-js';
import { turnCost } from './cost.js';
import { cel } from './library.js';
import { asLoop, type Loop } from './tree.js';

/** Starts the names of the functions and variables that a rewrite brings in. */
export const OURS = 'k8s_';

const REDIRECTED = new Set(['matches', 'lowerAscii', 'upperAscii', 'join', 'split']);
const NAMESPACED = /^(sets\.\w+|lists\.range|strings\.quote|optional\.ofNonZeroValue)$/;

/** Text to write, or a node of the original to rewrite in its place. */
type Code = string | ASTNode | readonly Code[];

export interface Rewritten {
  readonly text: string;
  /** The place in the original of the innermost node that covers this range of `text`. */
  originOf(start: number, end: number): number;
}

/**
 * The library refuses to compare a string with an int. That is right for types that are known beforehand, and wrong
 * for an attribute's, where Kubernetes says "unequal". So comparisons are left alone for checking and redirected for running.
 */
export function rewrite(root: ASTNode, purpose: 'check' | 'run'): Rewritten {
  let text = '';
  const spans: { start: number; end: number; origin: number }[] = [];
  const write = (piece: Code): void => {
    if (typeof piece === 'string') text += piece;
    else if ('op' in piece) {
      const start = text.length;
      write((purpose === 'run' && translateComparison(piece)) || translate(piece));
      spans.push({ start, end: text.length, origin: piece.pos });
    } else for (const part of piece) write(part);
  };
  write(root);
  return {
    text,
    originOf: (start, end) => spans.find((span) => span.start <= start && end <= span.end)?.origin ?? 0,
  };
}

function code(literals: TemplateStringsArray, ...holes: readonly Code[]): Code {
  return literals.map((literal, index) => [literal, holes[index] ?? '']);
}

function commas(items: readonly Code[]): Code {
  return items.map((item, index) => (index ? [', ', item] : item));
}

function ours(name: string, ...args: readonly Code[]): Code {
  return code`${OURS}${name}(${commas(args)})`;
}

function translateComparison(node: ASTNode): Code | undefined {
  if (node.op === 'in') return ours('in', ...node.args);
  if (node.op === '==') return ours('equal', ...node.args);
  return node.op === '!=' ? ours('unequal', ...node.args) : undefined;
}

function translate(node: ASTNode): Code {
  switch (node.op) {
    case 'value': {
      const source = node.input.slice(node.start, node.end);
      return /^[\d.]/.test(source) ? `(${source})` : source;
    }
    case 'id':
      return node.args;
    case '.':
    case '.?':
      return [node.args[0], node.op, node.args[1]];
    case '[]':
    case '[?]':
      return [node.args[0], node.op.slice(0, -1), node.args[1], ']'];
    case 'list':
      return code`[${commas(node.args)}]`;
    case 'map': {
      // The library's own map literal drops keys such as "constructor" and makes every key a string.
      const column = (index: 0 | 1): Code => code`[${commas(node.args.map((pair) => pair[index]))}]`;
      return node.args.length ? ours('map', column(0), column(1)) : '{}';
    }
    case 'call':
      return translateCall(node, ...node.args);
    case 'rcall': {
      const loop = asLoop(node);
      return loop ? translateLoop(loop) : translateMethod(...node.args);
    }
    case '!_':
    case '-_':
      return code`(${node.op.slice(0, 1)}${node.args})`;
    case '?:':
      return code`(${node.args[0]} ? ${node.args[1]} : ${node.args[2]})`;
    case '&&':
    case '||':
      return code`(${chain(node, node.op)})`;
    case '+':
      return ours('grown', code`${node.args[0]} + ${node.args[1]}`);
    default:
      return code`(${node.args[0]} ${node.op} ${node.args[1]})`;
  }
}

/** Without inner parentheses, which would make a long list of alternatives a deep one. */
function chain(node: ASTNode, op: '&&' | '||'): Code {
  return node.op === op ? code`${chain(node.args[0], op)} ${op} ${node.args[1]}` : node;
}

function translateCall(node: ASTNode, name: string, args: readonly ASTNode[]): Code {
  const [first, ...rest] = args;
  if (name === 'has') {
    if (first?.op !== '.' || rest.length)
      throw new (cel().ParseError)('has() takes a field, as in has(a.b)', node);
    return ours('has', first.args[0], `"${first.args[1]}"`);
  }
  return name === 'matches' && first ? translateMethod(name, first, rest) : code`${name}(${commas(args)})`;
}

function translateMethod(name: string, receiver: ASTNode, args: readonly ASTNode[]): Code {
  if (receiver.op === 'id' && NAMESPACED.test(`${receiver.args}.${name}`)) {
    return ours(`${receiver.args}_${name}`, ...args);
  }
  const [first, second] = args;
  if (name === 'format' && first?.op === 'list' && !second) {
    // The one list whose items may differ in type.
    return code`${receiver}.format([${commas(first.args.map((item) => code`dyn(${item})`))}])`;
  }
  if ((name === 'optMap' || name === 'optFlatMap') && first && second && args.length === 2) {
    const held = `${OURS}optional`;
    const mapped = code`cel.bind(${first}, ${held}.value(), ${second})`;
    const result = name === 'optMap' ? code`optional.of(${mapped})` : mapped;
    return code`cel.bind(${held}, ${receiver}, ${held}.hasValue() ? ${result} : optional.none())`;
  }
  return code`${receiver}.${REDIRECTED.has(name) ? OURS : ''}${name}(${commas(args)})`;
}

function translateLoop({ name, range, variables, bodies }: Loop): Code {
  const [first, second] = [variables.slice(0, 1), variables[1]];
  const metered = bodies.map(
    (body) => code`cel.bind(${OURS}paid, ${ours('spend', `${turnCost(body)}`)}, ${body})`,
  );
  if (name === 'sortBy') {
    const list = `${OURS}list`;
    return code`cel.bind(${list}, ${range}, ${ours('sortBy', list, code`${list}.map(${first}, ${metered})`)})`;
  }
  if (!second) return code`${range}.${name}(${first}, ${commas(metered)})`;

  const pair = `${OURS}pair`;
  const steps = metered.map(
    (body) => code`cel.bind(${first}, ${pair}[0], cel.bind(${second}, ${pair}[1], ${body}))`,
  );
  const over = (macro: string, args: readonly Code[]): Code =>
    code`${ours('pairs', range)}.${macro}(${pair}, ${commas(args)})`;
  switch (name) {
    case 'transformList':
      return over('map', steps);
    case 'transformMap':
      return ours(
        'merge',
        over('map', steps.with(-1, ours('map', `[${pair}[0]]`, code`[${steps.slice(-1)}]`))),
      );
    case 'transformMapEntry':
      return ours('merge', over('map', steps));
    default:
      return over(name === 'existsOne' ? 'exists_one' : name, steps);
  }
}
