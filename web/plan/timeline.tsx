/** An update as a column of pods for each step, against the number that the workload wants. */
import type { JSX } from 'preact';
import type { TimelinePart } from '../../src/report/view/data.js';
import { percent } from '../amounts.js';
import { Disclosure } from '../disclosure.js';
import { Table } from './table.js';

/** With more columns, only the first and the last have room for words. */
const MOST_LABELLED = 10;

interface Column {
  readonly label: string;
  readonly title: string;
  readonly oldReady: number;
  readonly newReady: number;
  readonly unready: number;
}

export function Timeline({ timeline }: { timeline: TimelinePart }): JSX.Element {
  const { desired, fewestReady, steps, stallsShortOf } = timeline;
  const columns = columnsOf(timeline);
  const top = Math.max(
    desired,
    ...columns.map((column) => column.oldReady + column.newReady + column.unready),
  );
  const next = (steps.at(-1)?.step ?? 0) + 1;
  const isCrowded = columns.length > MOST_LABELLED;
  return (
    <figure class="timeline">
      <figcaption>
        <h4>Ready pods, step by step</h4>
        <span class="legend">
          <span>
            <i class="old" /> old
          </span>
          <span>
            <i class="new" /> new
          </span>
          <span>
            <i class="unready" /> not ready
          </span>
        </span>
      </figcaption>
      <div
        class={`chart ${isCrowded ? 'crowded' : ''}`}
        role="img"
        aria-label={`${desired} wanted. ${columns.map(({ title }) => title).join('. ')}`}
      >
        {columns.map(({ label, title, oldReady, newReady, unready }) => (
          <div key={label} class="step" title={title}>
            {unready > 0 && <i class="unready" style={{ height: percent(unready, top) }} />}
            {newReady > 0 && <i class="new" style={{ height: percent(newReady, top) }} />}
            {oldReady > 0 && <i class="old" style={{ height: percent(oldReady, top) }} />}
            <span>
              {label} <b>{oldReady + newReady} ready</b>
            </span>
          </div>
        ))}
        {stallsShortOf !== undefined && stallsShortOf >= next && (
          <div class="unreached">
            {stallsShortOf === next
              ? `step ${next} never comes`
              : `steps ${next} to ${stallsShortOf} never come`}
          </div>
        )}
        <div class="wanted" style={{ bottom: percent(desired, top) }}>
          <span>{desired} wanted</span>
        </div>
      </div>
      <Disclosure summary={`Steps; at the lowest, ${fewestReady} of ${desired} ready`}>
        <Table
          header={['Step', 'Ready', 'What happens']}
          rows={steps.map(({ step, ready, message }) => [`${step}`, `${ready}`, message])}
        />
      </Disclosure>
    </figure>
  );
}

function columnsOf({ readyBefore, steps }: TimelinePart): Column[] {
  return [
    { label: 'now', title: `Now: ${readyBefore} ready`, oldReady: readyBefore, newReady: 0, unready: 0 },
    ...steps.map(({ step, ready, newReady, newPods, oldPods, message }) => ({
      label: `step ${step}`,
      title: `Step ${step}: ${message}`,
      oldReady: ready - newReady,
      newReady,
      unready: newPods + oldPods - ready,
    })),
  ];
}
