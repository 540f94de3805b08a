/** The start of a long list, and a button for more of it. */
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from './amounts.js';

const PER_CLICK = 100;

interface Props<Item> {
  readonly items: readonly Item[];
  readonly count: number;
  readonly children: (shown: readonly Item[]) => ComponentChildren;
}

export function FirstFew<Item>({ items, count, children }: Props<Item>): JSX.Element {
  const [extra, setExtra] = useState(0);
  const hidden = items.length - count - extra;
  // The button stays when all are shown, so that the keyboard keeps its place.
  const [label, next] =
    hidden > PER_CLICK
      ? [`Show ${PER_CLICK} more of ${formatNumber(hidden)}`, extra + PER_CLICK]
      : hidden > 0
        ? [`Show ${hidden} more`, extra + hidden]
        : ['Show fewer', 0];
  return (
    <>
      {children(items.slice(0, count + extra))}
      {items.length > count && (
        <button type="button" class="link more" onClick={() => setExtra(next)}>
          {label}
        </button>
      )}
    </>
  );
}
