/** The names and colours of those who hold devices. */
import { createContext } from 'preact';
import { addCount } from '../../src/cluster/multimap.js';
import type { Holder, Share, View } from '../../src/report/view/data.js';
import { holdersOf } from './layout.js';
import { everyDeviceSet } from './usage.js';

/** As many as map.css has, and as the eye can tell apart. */
const COLOURS = 8;

export interface Palette {
  readonly names: View['holders'];
  /** In the order of their colours. */
  readonly coloured: readonly Holder[];
  readonly hasOthers: boolean;
}

export const Holders = createContext<Palette>({ names: [], coloured: [], hasOthers: false });

/** The plan's own workloads get colours first, and then those that are on the most nodes. */
export function paletteOf(view: View): Palette {
  const { holders: names, plan } = view;
  const counts = new Map<Holder, number>();
  for (const holder of holdersOf(everyDeviceSet(view))) addCount(counts, holder, 1);
  const planned = new Set(plan?.cards.map(({ subject }) => subject));
  const isPlanned = (holder: Holder): number => Number(planned.has(names[holder]!));
  const coloured = [...counts]
    .sort(([a, countA], [b, countB]) => isPlanned(b) - isPlanned(a) || countB - countA)
    .slice(0, COLOURS)
    .map(([holder]) => holder)
    // By name, so that a holder keeps its colour from one plan to the next.
    .sort((a, b) => names[a]!.localeCompare(names[b]!));
  return { names, coloured, hasOthers: counts.size > COLOURS };
}

export function classOf(heldBy: Share['heldBy'], { coloured }: Palette): string {
  if (typeof heldBy === 'string') return `device ${heldBy}`;
  const colour = coloured.findIndex((holder) => heldBy.includes(holder));
  return `device ${colour < 0 ? '' : `holder-${colour}`} ${heldBy.length > 1 ? 'shared' : ''}`;
}

export function describeShare({ heldBy, count, names }: Share, palette: Palette): string {
  const hands =
    typeof heldBy === 'string'
      ? heldBy
      : `held by ${heldBy.map((holder) => palette.names[holder]).join(', ')}`;
  return `${count} ${hands}${names ? `: ${names}` : ''}`;
}
