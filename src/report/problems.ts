/** The parts of a report that say what is wrong and what to do about it. */
import type { Advice } from '../advice/fix.js';
import { counted } from '../api/words.js';
import type { Cause } from '../scheduler/causes.js';
import type { PendingPods, Problem } from '../simulation/plan.js';
import { type Block, paragraph, sentence, table } from './outline.js';

export interface Detail {
  /** Show every row, and each fix's diff. */
  readonly verbose?: boolean;
}

const MOST_CAUSES = 8;

export function causeBlocks(causes: readonly Cause[], { verbose }: Detail): Block[] {
  const rows = causes.map(({ nodes, where, messages }) => [
    nodes.length > 0 ? counted(nodes.length, 'node') : 'any node',
    where === 'all' ? '' : where,
    // A message's own line breaks must not pass for further causes.
    messages.map((message) => message.replaceAll('\n', ' ')).join('\n'),
  ]);
  return table(['Nodes', 'Which', 'Why not'], rows, verbose ? Infinity : MOST_CAUSES);
}

export function problemBlocks(problem: Problem, detail: Detail): Block[] {
  if (problem.kind !== 'pending' || problem.causes.length === 0)
    return [paragraph(sentence(problem.message))];
  return [paragraph(pendingLead(problem)), ...causeBlocks(problem.causes, detail)];
}

export function pendingLead({ pods, outcome }: PendingPods): string {
  const who = pods.length === 1 ? `Pod ${pods[0]}` : `${pods.length} pods`;
  return outcome === 'undecided' ? `${who} may or may not fit:` : `${who} can't be placed:`;
}

export function adviceBlocks({ fixes, missing, isCutShort }: Advice, { verbose }: Detail): Block[] {
  if (isCutShort)
    return [
      paragraph('No fix was found before the search used up its simulations. Planned alone, it gets more.'),
    ];
  if (fixes.length === 0) return missing ? [paragraph(`No fix works: ${missing}.`)] : [];
  const rows = fixes.map(({ title, outcome, location = '', steps }, index) => [
    `${index + 1}. ${title}`,
    [outcome, ...steps.map((step) => `→ ${step}`)].join('\n'),
    location,
  ]);
  const diffs = (verbose ? fixes : []).flatMap(({ diff }, index): Block[] =>
    diff ? [paragraph(`Fix ${index + 1}:`), { kind: 'diff', text: diff }] : [],
  );
  return [paragraph('Fixes, each simulated:'), ...table(['Change', 'Result', 'Where'], rows), ...diffs];
}
