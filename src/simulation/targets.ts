/** Finds what `--delete`, `--drain` and `--lose` name, and removes it. */
import { BerthError } from '../api/error.js';

import { builtInType, pluralOf } from '../api/kind-names.js';
import {
  byKindAndName,
  byName,
  compareText,
  entry,
  groupOf,
  isKind,
  kindOf,
  type KubeObject,
} from '../api/objects.js';
import type { Cluster } from '../cluster/cluster.js';
import type { World } from './world.js';

/** What `KIND/NAME` means in one namespace, or in all. There is at least one. */
export function objectsNamed(
  target: string,
  namespace: string | undefined,
  verb: 'delete' | 'explain' | 'count',
  cluster: Cluster,
): KubeObject[] {
  const refusal = (why: string): BerthError => new BerthError('usage', `can't ${verb} ${target}: ${why}`);
  const [, word, name] = /^([^/]+)\/([^/]+)$/.exec(target) ?? [];
  if (!word || !name) throw refusal('name it as KIND/NAME, such as deployment/web');
  const type = builtInType(word);
  const kind = type && kindOf(type);
  const ofKind: KubeObject[] = kind
    ? cluster.list(kind)
    : cluster.all().filter((object) => isCalled(object, word.toLowerCase()));
  const namesakes = ofKind
    .filter(({ metadata }) => metadata.name === name)
    .sort((a, b) => compareText(a.apiVersion, b.apiVersion) || byName(a, b));
  if (namesakes.length === 0) throw refusal('the cluster has none of that name');
  const found = namesakes.filter(
    ({ metadata }) => !namespace || (metadata.namespace ?? namespace) === namespace,
  );
  if (found.length > 0) return found;
  throw refusal(`there is none in namespace ${namespace}; try -n ${namesakes[0]!.metadata.namespace}`);
}

function isCalled(object: KubeObject, word: string): boolean {
  const names = [object.kind.toLowerCase(), pluralOf(object)];
  return names.some((name) => word === name || word === `${name}.${groupOf(object.apiVersion)}`);
}

export function checkNode(name: string, verb: 'drain' | 'lose', cluster: Cluster): string {
  if (cluster.get('Node', undefined, name)) return name;
  throw new BerthError('usage', `can't ${verb} ${name}: the cluster has no such node`);
}

/** For a node's name, or `LABEL=VALUE`. */
export function nodesNamed(target: string, cluster: Cluster): string[] {
  const [, label, value] = /^([^=]+)==?(.*)$/.exec(target) ?? [];
  if (!label) return [checkNode(target, 'lose', cluster)];
  const nodes = cluster.list('Node').filter(({ metadata }) => entry(metadata.labels, label) === value);
  if (nodes.length === 0) throw new BerthError('usage', `can't lose ${target}: no node has that label`);
  return nodes.sort(byName).map(({ metadata }) => metadata.name);
}

/** With all that it owns or holds. */
export function deleteObject(object: KubeObject, world: World): void {
  const { cluster } = world;
  if (isKind(object, 'Node')) return removeNodes([object.metadata.name], world);
  const contents = isKind(object, 'Namespace') ? cluster.inNamespace(object.metadata.name) : [];
  for (const { apiVersion, kind, metadata } of contents.sort(byKindAndName)) {
    // Deleting one object may have changed or removed the next.
    const current = cluster.find({ apiVersion, kind, namespace: metadata.namespace, name: metadata.name });
    if (current) world.delete(current);
  }
  world.delete(object);
}

/** With what their kubelets and drivers had published. The controllers see to the pods. */
export function removeNodes(names: readonly string[], world: World): void {
  const { cluster } = world;
  const lost = new Set<string | undefined>(names);
  const published = [
    ...cluster.list('ResourceSlice').filter(({ spec }) => lost.has(spec.nodeName)),
    ...names.flatMap((name) => cluster.get('CSINode', undefined, name) ?? []),
  ];
  for (const name of names) world.remove(cluster.get('Node', undefined, name)!);
  for (const object of published.sort(byName)) world.remove(object);
}
