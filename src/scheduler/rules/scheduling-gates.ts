/** The rule on gated pods: kube-scheduler's SchedulingGates. */
import type { Rule } from '../rule.js';

/** A pod isn't tried until its last gate is removed. */
export const schedulingGates: Rule = {
  name: 'SchedulingGates',
  holdsUntil: [],
  prepare({ spec: { schedulingGates: gates } }) {
    if (!gates?.length) return undefined;
    return { refusals: [{ kind: 'gated', gates: gates.map(({ name }) => name) }] };
  },
};
