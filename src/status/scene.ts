/** All that a diagnosis may look at: a cluster's objects at a given time. */
import type { Event, Pod } from '../api/generated/types.js';
import { byName, type KubeObject } from '../api/objects.js';
import type { Cluster, Grouping } from '../cluster/cluster.js';
import type { Placement } from './placement.js';
import { timeOf } from './time.js';

export interface Scene {
  readonly cluster: Cluster;
  readonly now: number;
  /** When the watch began. A dump has no such time. */
  readonly watchedSince?: number;
  /** Absent if only a part of the cluster is here, since its nodes would look emptier than they are. */
  readonly explainPlacement?: (pod: Pod) => Placement | undefined;
}

const subjectKey = ({ kind, namespace = '', name }: Event['involvedObject']): string =>
  `${kind}/${namespace}/${name}`;
const EVENTS_BY_SUBJECT: Grouping<'Event'> = {
  kind: 'Event',
  keys: (event) => [subjectKey(event.involvedObject)],
};

/** Newest first. They explain a state that the object itself shows, and never make one. */
export function eventsAbout(
  { kind, metadata: { namespace, name, uid } }: KubeObject,
  { cluster }: Scene,
): Event[] {
  const events = [...cluster.lookup(EVENTS_BY_SUBJECT, subjectKey({ kind, namespace, name }))];
  // A StatefulSet's pod has the name of the one that it replaced, but not its uid.
  const own = events.filter(({ involvedObject }) => (involvedObject.uid ?? uid) === uid);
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

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string | null;
  readonly observedGeneration?: number;
}

interface Conditioned {
  readonly status?: { readonly conditions?: readonly Condition[] };
}

export function conditionOf({ status }: Conditioned, type: string): Condition | undefined {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** The condition, if it is true. */
export function holding(object: Conditioned, type: string): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === 'True' ? condition : undefined;
}

/** `Reason: message`, with whichever of the two there is. */
export function reasonAndMessage({ reason, message }: Pick<Condition, 'reason' | 'message'>): string {
  return [reason, message?.trim()].filter(Boolean).join(': ');
}

/** A command for the user to copy. A dump may hold any name, so odd words are quoted. */
export function kubectl({ metadata: { namespace } }: KubeObject, ...words: string[]): string {
  const quoted = (word: string): string =>
    /^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return ['kubectl', ...(namespace ? ['-n', namespace] : []), ...words].map(quoted).join(' ');
}
