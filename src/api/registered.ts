/** What a kubelet adds to a Node when it registers. */
import { filled, updated, withMissing } from './defaults/fill.js';
import type { Node } from './generated/types.js';
import { HOSTNAME } from './labels.js';

/** Completes a Node that somebody wrote by hand. What it states is kept. */
export function registered(node: Node, warn: (text: string) => void): Node {
  const { metadata, status = {} } = node;
  if (!status.allocatable && !status.capacity)
    warn(`node/${metadata.name} has no status.allocatable or status.capacity, so it offers no cpu or memory`);
  const labels = withMissing(metadata.labels, { [HOSTNAME]: metadata.name, 'kubernetes.io/os': 'linux' });
  const allocatable = withMissing(withMissing(status.allocatable, status.capacity), { pods: '110' });
  const capacity = withMissing(status.capacity, allocatable);
  const sized = updated(updated(status, 'allocatable', allocatable), 'capacity', capacity);
  const ready = filled(sized, { conditions: [{ type: 'Ready', status: 'True' }] });
  return updated(updated(node, 'metadata', updated(metadata, 'labels', labels)), 'status', ready);
}
