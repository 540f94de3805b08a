/** From a profile's enabled and disabled plugins to the rules that run. */
import type { ActiveRule, Profile } from '../profile.js';
import { RULES } from '../rules/index.js';
import type { Plugin, PluginSet, Plugins } from './schema.js';

const PREEMPTION = 'DefaultPreemption';

export const DEFAULT_PLUGINS: readonly Plugin[] = [
  ...RULES.map(({ name, weight }) => ({ name, weight })),
  { name: PREEMPTION },
  { name: 'PrioritySort' },
  { name: 'DefaultBinder' },
];

const named =
  (name: string) =>
  (plugin: Plugin): boolean =>
    plugin.name === name;

function disables({ disabled = [] }: PluginSet, { name }: Plugin): boolean {
  return disabled.some(named(name)) || disabled.some(named('*'));
}

/** A default that is listed again keeps its place, and takes the new entry's weight. */
function everywhere(set: PluginSet = {}): Plugin[] {
  const { enabled = [] } = set;
  const kept = DEFAULT_PLUGINS.filter((plugin) => !disables(set, plugin));
  return [
    ...kept.map((plugin) => enabled.find(named(plugin.name)) ?? plugin),
    ...enabled.filter(({ name }) => !kept.some(named(name))),
  ];
}

/** At one extension point, an inherited plugin that is listed again moves to the front, and a new one goes last. */
function atPoint(inherited: readonly Plugin[], set: PluginSet = {}): Plugin[] {
  const { enabled = [] } = set;
  const kept = inherited.filter((plugin) => !disables(set, plugin));
  return [
    ...enabled.filter(({ name }) => kept.some(named(name))),
    ...kept.filter(({ name }) => !enabled.some(named(name))),
    ...enabled.filter(({ name }) => !kept.some(named(name))),
  ];
}

export function activeRules(plugins: Plugins = {}): Pick<Profile, 'rules' | 'preempts'> {
  const inherited = everywhere(plugins.multiPoint);
  const gates = atPoint(inherited, plugins.preEnqueue).filter(named('SchedulingGates'));
  const filters = [
    ...gates,
    ...atPoint(inherited, plugins.filter).filter(({ name }) => name !== 'SchedulingGates'),
  ];
  const scores = atPoint(inherited, plugins.score);

  const names = new Set([...filters, ...scores].map(({ name }) => name));
  const rules = [...names].flatMap((name): ActiveRule[] => {
    const rule = RULES.find(named(name));
    const scoring = rule?.weight === undefined ? undefined : scores.find(named(name));
    const active = rule && {
      rule,
      filters: filters.some(named(name)),
      weight: scoring ? scoring.weight || 1 : 0,
    };
    return active && (active.filters || active.weight > 0) ? [active] : [];
  });
  return { rules, preempts: atPoint(inherited, plugins.postFilter).some(named(PREEMPTION)) };
}
