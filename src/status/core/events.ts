/** The events about an object, as evidence for what its state shows. */
import type { Event } from '../../api/generated/types.js';
import { byName, groupOf, type KubeObject } from '../../api/objects/objects.js';
import type { Indexer } from '../../cluster/cluster.js';
import type { ClusterView } from './cluster-view.js';
import { timeOf } from './time.js';

const subjectKey = ({ kind, namespace = '', name }: Event['involvedObject']): string =>
  `${kind}/${namespace}/${name}`;
const EVENTS_BY_SUBJECT: Indexer<'Event'> = {
  kind: 'Event',
  keys: (event) => [subjectKey(event.involvedObject)],
};

/** Newest first. They explain a state that the object itself shows, and never make one. */
export function eventsAbout(
  { apiVersion, kind, metadata: { namespace, name, uid } }: KubeObject,
  { cluster }: ClusterView,
): Event[] {
  const events = [...cluster.lookup(EVENTS_BY_SUBJECT, subjectKey({ kind, namespace, name }))];
  // A pod with an ordinal has the name of the one that it replaced, but not its uid.
  const own = events.filter(
    ({ involvedObject: about }) =>
      (about.uid ?? uid) === uid && groupOf(about.apiVersion ?? apiVersion) === groupOf(apiVersion),
  );
  // An event's name ends in the nanosecond at which it was first seen.
  return own.sort((a, b) => lastSeen(b) - lastSeen(a) || byName(b, a));
}

/** The scheduler's events have `eventTime` and `series` where the kubelet's have `lastTimestamp`. */
export function lastSeen({ series, lastTimestamp, eventTime, metadata }: Event): number {
  return timeOf(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp);
}

export function textOf({ message = '' }: Event): string {
  return message.replace('(combined from similar events): ', '').trim();
}

export function withReason(events: readonly Event[], ...reasons: string[]): Event | undefined {
  return events.find(({ reason = '' }) => reasons.includes(reason));
}

/** With its reason. */
export function newestWarning(object: KubeObject, view: ClusterView): string | undefined {
  const warning = eventsAbout(object, view).find(({ type }) => type === 'Warning');
  return warning && [warning.reason, textOf(warning)].filter(Boolean).join(': ');
}
