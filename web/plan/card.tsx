/** One workload, drain or object: what happens to it, and beside that how to repair it. */
import type { JSX } from 'preact';
import type { Card, Part } from '../../src/report/view/data.js';
import { Disclosure } from '../disclosure.js';
import { Diff } from './diff.js';
import { Fixes } from './fixes.js';
import { Mark } from './mark.js';
import { Pending } from './pending.js';
import { Table } from './table.js';
import { Timeline } from './timeline.js';

/** The first of these that a card has stands in a second column. */
const ASIDES: readonly Part['kind'][] = ['fixes', 'table', 'timeline'];

export function PlanCard({ card, startsOpen }: { card: Card; startsOpen: boolean }): JSX.Element {
  const { tone, subject, headline, parts } = card;
  const heading = (
    <>
      <Mark tone={tone} />
      <span class="headline">
        <h3>{subject}</h3> {headline}
      </span>
    </>
  );
  if (parts.length === 0) return <div class="card bare">{heading}</div>;

  const aside = ASIDES.find((kind) => parts.some((part) => part.kind === kind));
  const columns = [parts.filter(({ kind }) => kind !== aside), parts.filter(({ kind }) => kind === aside)];
  return (
    <Disclosure class="card" summary={heading} startsOpen={startsOpen}>
      <div class="columns">
        {columns
          .filter(({ length }) => length > 0)
          .map((column, index) => (
            <div key={index}>
              {column.map((part, place) => (
                <CardPart key={place} part={part} subject={subject} />
              ))}
            </div>
          ))}
      </div>
    </Disclosure>
  );
}

function CardPart({ part, subject }: { part: Part; subject: string }): JSX.Element {
  switch (part.kind) {
    case 'paragraph':
      return <p class="prose">{part.text}</p>;
    case 'table':
      return <Table header={part.header} rows={part.rows} />;
    case 'diff':
      return <Diff text={part.text} />;
    case 'pending':
      return <Pending pending={part} subject={subject} />;
    case 'timeline':
      return <Timeline timeline={part} />;
    case 'fixes':
      return <Fixes fixes={part.fixes} />;
  }
}
