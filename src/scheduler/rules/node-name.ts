/** The rule on a pod that names its node: kube-scheduler's NodeName. */
import type { Rule } from '../rule.js';

/** A pod that names its node fits no other. */
export const nodeName: Rule = {
  name: 'NodeName',
  holdsUntil: [],
  prepare({ spec: { nodeName: name } }, { nodes }) {
    if (!name) return undefined;
    const named = nodes.indexOf(name);
    return {
      isLocal: true,
      filter: (candidates) => candidates.keep((node) => node === named),
      explain: (node) => (node === named ? [] : [{ kind: 'other-node-named', nodeName: name }]),
    };
  },
};
