/** An update as a column of pods for each step, against the number that the workload wants. */
import type { JSX } from 'preact';
import type { TimelinePart } from '../../src/report/view/data.js';
import { percent } from '../amounts.js';
import { Disclosure } from '../disclosure.js';
import { Table } from './table.js';

/** With more columns, only the first and the last have room for words. */
const MOST_LABELLED = 6;

interface Column {
  readonly label: string;
  readonly title: string;
  readonly oldReady: number;
  readonly newReady: number;
  readonly unready: number;
  /** The fewest ready during the step, if that is fewer than at its end and than are wanted. */
  readonly dip?: number;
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
          {columns.some(({ unready }) => unready > 0) && (
            <span>
              <i class="unready" /> not ready
            </span>
          )}
          {columns.some(({ dip }) => dip !== undefined) && (
            <span>
              <i class="dip" /> missing for a time
            </span>
          )}
        </span>
      </figcaption>
      <div
        class={`chart ${isCrowded ? 'crowded' : ''}`}
        role="img"
        aria-label={`${desired} wanted. ${columns.map(({ title }) => title).join('. ')}`}
      >
        {columns.map(({ label, title, oldReady, newReady, unready, dip }) => (
          <div key={label} class="step" title={title}>
            {unready > 0 && <i class="unready" style={{ height: percent(unready, top) }} />}
            {newReady > 0 && <i class="new" style={{ height: percent(newReady, top) }} />}
            {oldReady > 0 && <i class="old" style={{ height: percent(oldReady, top) }} />}
            {dip !== undefined && (
              <i
                class="dip"
                style={{ bottom: percent(dip, top), height: percent(oldReady + newReady - dip, top) }}
              />
            )}
            <span>
              {label}
              <b>
                {dip !== undefined && `${dip} → `}
                {oldReady + newReady}
              </b>
            </span>
          </div>
        ))}
        {stallsShortOf !== undefined && stallsShortOf >= next && (
          <div class="unreached">
            {stallsShortOf === next
              ? `step ${next} never comes`
              : `steps ${next}–${stallsShortOf} never come`}
          </div>
        )}
        <div class="wanted" style={{ bottom: percent(desired, top) }}>
          <span>{desired} wanted</span>
        </div>
      </div>
      <Disclosure summary={`At the lowest, ${fewestReady} of ${desired} ready. Steps as a table`}>
        <Table
          header={['Step', 'Lowest', 'Ready', 'What happens']}
          rows={steps.map((step) => [step.step, step.fewestReady, step.ready, step.message].map(String))}
        />
      </Disclosure>
    </figure>
  );
}

function columnsOf({ desired, readyBefore, steps }: TimelinePart): Column[] {
  return [
    { label: 'now', title: `Now: ${readyBefore} ready`, oldReady: readyBefore, newReady: 0, unready: 0 },
    ...steps.map(({ step, ready, fewestReady, newReady, newPods, oldPods, message }) => ({
      label: `step ${step}`,
      title: `Step ${step}: ${message}; at its lowest, ${fewestReady} ready`,
      oldReady: ready - newReady,
      newReady,
      unready: newPods + oldPods - ready,
      dip: fewestReady < Math.min(ready, desired) ? fewestReady : undefined,
    })),
  ];
}
