/** What several operators add to a pod template. */
import type { Computed } from '../description.js';

/** The settings of a container that Pod Security's `restricted` level asks for, but for its user and its seccomp profile. */
export const UNPRIVILEGED = "'allowPrivilegeEscalation': false, 'capabilities': {'drop': ['ALL']}";
export const DEFAULT_SECCOMP = "'seccompProfile': {'type': 'RuntimeDefault'}";

/** Given expressions for the pod's spec and for a list of requirements, which each of its node terms gets. */
export const requiringOfNodes = (spec: string, requirements: string): Computed =>
  `=cel.bind(more, ${requirements}, size(more) == 0 ? {} : {'spec': {'affinity': {'nodeAffinity': {
    'requiredDuringSchedulingIgnoredDuringExecution': {'nodeSelectorTerms':
      ${spec}.?affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.orValue([{}])
        .map(term, {'matchExpressions': term.?matchExpressions.orValue([]) + more, 'matchFields': term.?matchFields})}}}}})`;

/** Given expressions for its name and its spec. */
export const budget = (name: string, spec: string): string =>
  `{'apiVersion': 'policy/v1', 'kind': 'PodDisruptionBudget', 'metadata': {'name': ${name}}, 'spec': ${spec}}`;

/** Given an expression for a list of volumes. */
export const withVolumes = (volumes: string): string =>
  `=cel.bind(volumes, ${volumes}, size(volumes) == 0 ? {} : {'spec': {'volumes': volumes}})`;
