/** The nodes by zone and pool. However many there are, they are one stop for the Tab key. */
import type { JSX, Ref, TargetedKeyboardEvent, TargetedMouseEvent } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { View } from '../../src/report/view/data.js';
import { countOf } from '../amounts.js';
import { destinationOf } from './keys.js';
import { zonesOf } from './layout.js';
import { idOf } from './node.js';
import { Pool } from './pool.js';
import type { Measure } from './usage.js';

/** From this many nodes, the squares are smaller. */
const DENSE = 1500;

interface Props {
  readonly view: View;
  readonly places: readonly number[];
  readonly measure?: Measure;
  readonly selected?: number;
  readonly onSelect: (place?: number) => void;
  readonly listRef: Ref<HTMLDivElement>;
}

export function Zones({ view, places, measure, selected, onSelect, listRef }: Props): JSX.Element {
  const zones = useMemo(() => zonesOf(view, places), [view, places]);
  const selectedId = selected === undefined ? undefined : idOf(selected);
  const current = (): HTMLElement | null => (selectedId ? document.getElementById(selectedId) : null);
  useLayoutEffect(() => current()?.scrollIntoView({ block: 'nearest' }), [selectedId]);

  function onKeyDown(event: TargetedKeyboardEvent<HTMLDivElement>): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const options = [...event.currentTarget.querySelectorAll<HTMLElement>('[role=option]')];
    const destination = destinationOf(event.key, options, current());
    if (!destination) return;
    event.preventDefault();
    onSelect(Number(destination.dataset.place));
  }

  function onClick({ target }: TargetedMouseEvent<HTMLDivElement>): void {
    const option = target instanceof Element ? target.closest<HTMLElement>('[role=option]') : null;
    if (option) onSelect(Number(option.dataset.place));
  }

  return (
    <div
      ref={listRef}
      class={`zones ${places.length >= DENSE ? 'dense' : ''}`}
      role="listbox"
      tabIndex={0}
      aria-label="Nodes"
      aria-activedescendant={selectedId}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      {zones.map(({ name, size, pools }) => (
        <div key={name} class="zone" role="group" aria-label={titleOf(name)}>
          {(name || zones.length > 1) && (
            <h3 aria-hidden="true">
              {titleOf(name)} <span class="muted">{countOf(size, 'node')}</span>
            </h3>
          )}
          {pools.map((pool) => (
            <Pool key={pool.name} {...pool} nodes={view.nodes} measure={measure} selected={selected} />
          ))}
        </div>
      ))}
    </div>
  );
}

function titleOf(zone: string): string {
  return zone === '' ? 'No zone' : /^zone/i.test(zone) ? zone : `Zone ${zone}`;
}
