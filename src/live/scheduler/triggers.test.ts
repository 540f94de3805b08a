import { expect, it } from 'vitest';
import { node, pod, type PodOptions } from '../../../test/support/objects.js';
import { deservesRetry, triggerOf, triggersFor } from './triggers.js';

const bound = (options: PodOptions = {}) => pod('p', { nodeName: 'a', requests: { cpu: '2' }, ...options });
const nominated = pod('p', { status: { nominatedNodeName: 'a' } });

it.each([
  ['a new node', undefined, node('a'), 'room'],
  ['an uncordoned node', node('a', { unschedulable: true }), node('a'), 'room'],
  ['a heartbeat', node('a'), node('a'), undefined],
  ['a new pending pod', undefined, pod('p'), undefined],
  ['a binding', pod('p'), bound(), 'neighbours'],
  ['the binding of a nominee', nominated, bound({ requests: {} }), 'neighbours'],
  ['a lost nomination', nominated, pod('p'), 'room'],
  ['an undone binding', bound(), pod('p'), 'room'],
  ['a deleted pod', bound(), undefined, 'room'],
  ['a finished pod', bound(), bound({ status: { phase: 'Succeeded' } }), 'room'],
  ['a shrunken pod', bound(), bound({ requests: { cpu: '1' } }), 'room'],
  ['a relabelled pod', bound(), bound({ labels: { app: 'b' } }), 'room'],
  ['a pod that starts', bound(), bound({ status: { phase: 'Running' } }), undefined],
])('%s', (_, before, after, trigger) => {
  expect(triggerOf({ before, after })).toBe(trigger);
});

it.each<[PodOptions, string[]]>([
  [{}, ['room']],
  [{ affinity: { podAffinity: {} } }, ['room', 'neighbours']],
  [{ requests: { 'example.com/gpu': '1' } }, ['room', 'devices']],
  [{ volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'c' } }] }, ['room', 'volumes']],
])('a pod with %j waits for %j', (options, triggers) => {
  expect(triggersFor(pod('p', options))).toEqual(triggers);
});

it("retries a pod for a new toleration, but not for the scheduler's own condition", () => {
  expect(deservesRetry(pod('p'), pod('p', { tolerations: [{ operator: 'Exists' }] }))).toBe(true);
  expect(
    deservesRetry(
      pod('p'),
      pod('p', { status: { conditions: [{ type: 'PodScheduled', status: 'False' }] } }),
    ),
  ).toBe(false);
});
