/** The verdict on a custom resource, Config Connector's among them. */
import { groupOf, type KubeObject } from '../../api/objects/objects.js';
import type { ClusterView } from '../core/cluster-view.js';
import { done, type Finding, finding, kubectl } from '../core/finding.js';
import { SECOND, timeOf } from '../core/time.js';
import { allConditions, failedPhase, healthByConventions, isConfigConnector } from './conventions.js';
import { gatewayApiHealth } from './gateway-api.js';
import { CHECK_CONTROLLER, type Health, integerOf, sectionOf } from './reported-status.js';

const BUILT_IN_GROUPS = new Set(
  `admissionregistration apiextensions apiregistration authentication authorization certificates coordination discovery
  events flowcontrol.apiserver internal.apiserver metrics networking node rbac.authorization resource scheduling
  storage storagemigration`
    .split(/\s+/)
    .map((name) => `${name}.k8s.io`),
);

/** How long a new resource with no status is given to get one, before it is taken to be of a kind that has none. */
const FIRST_STATUS = 15 * SECOND;

export function isCustomGroup(group: string): boolean {
  return group.includes('.') && !BUILT_IN_GROUPS.has(group);
}

/** What the codes of a custom kind begin with. */
export function codeFamilyOf(apiVersion: string): `STATUSCHECK_${'CONFIG_CONNECTOR' | 'CUSTOM_RESOURCE'}` {
  return isConfigConnector(apiVersion) ? 'STATUSCHECK_CONFIG_CONNECTOR' : 'STATUSCHECK_CUSTOM_RESOURCE';
}

/** Whether it has a status to judge, or is of a kind that will get one. */
export function reportsStatus(object: KubeObject): boolean {
  const status = sectionOf(object, 'status');
  return (
    isConfigConnector(object.apiVersion) ||
    integerOf(status.observedGeneration) !== undefined ||
    allConditions(status).length > 0 ||
    (failedPhase(status) ?? gatewayApiHealth(object)) !== undefined
  );
}

export function diagnoseCustom(object: KubeObject, { now }: ClusterView): Finding {
  const { apiVersion, metadata } = object;
  const [family, describe] = [codeFamilyOf(apiVersion), eventsAdvice(object)];
  if (metadata.deletionTimestamp)
    return finding('trouble', `${family}_TERMINATING`, 'it is being deleted', describe);

  const health = gatewayApiHealth(object) ?? healthByConventions(object) ?? healthOfSilent(object, now);
  const { severity, message, advice = describe } = health;
  if (severity === 'done') return done(message);
  return finding(
    severity,
    severity === 'fatal' ? `${family}_FAILED` : `${family}_IN_PROGRESS`,
    message,
    advice,
  );
}

export function eventsAdvice(object: KubeObject): string {
  const { apiVersion, kind, metadata } = object;
  return `See its events: ${kubectl(object, 'describe', `${kind.toLowerCase()}.${groupOf(apiVersion)}`, metadata.name)}`;
}

function healthOfSilent(object: KubeObject, now: number): Health {
  const isNew = !reportsStatus(object) && now - timeOf(object.metadata.creationTimestamp) < FIRST_STATUS;
  return isNew || isConfigConnector(object.apiVersion)
    ? { severity: 'waiting', message: 'waiting for its first status', advice: CHECK_CONTROLLER }
    : { severity: 'done', message: 'exists, and has no condition that tells whether it is ready' };
}
