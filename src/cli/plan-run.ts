/** Runs `berth plan`. */
import { planChange } from '../advice/plan.js';
import { BerthError } from '../api/error.js';
import { Cluster } from '../cluster/cluster.js';
import { jsonText } from '../report/json.js';
import { planOutline } from '../report/plan.js';
import { bringToRest } from '../simulation/rest.js';
import type { PlanFlags } from './commands/plan.js';
import { EXIT } from './exit.js';
import { answer, progress, warn, write } from './output.js';
import { readInput } from './planning-input.js';

export async function runPlan(flags: PlanFlags): Promise<void> {
  const { output, delete: deletions, drain: drains, lose: losses } = flags;
  if (!flags.filename && !deletions && !drains && !losses && output !== 'objects') {
    throw new BerthError('usage', 'there is nothing to plan: give -f, --delete, --drain or --lose');
  }
  const { objects, manifests, namespace, config, warnings } = await readInput(flags);
  const onProgress = ({ podsPlaced }: { podsPlaced: number }): void => progress(`Placed ${podsPlaced} pods`);
  const cluster = new Cluster(objects);
  const inputWarnings = [...warnings, ...bringToRest(cluster, { config, onProgress })];

  const fixes = flags.fixes && output !== 'objects';
  const planned = planChange(
    cluster,
    { manifests, namespace, deletions, drains, losses },
    { config, onProgress, fixes },
  );
  const plan = { ...planned, warnings: [...inputWarnings, ...planned.warnings] };
  process.exitCode = EXIT[plan.verdict];

  if (output !== 'objects') return answer(plan, output, () => planOutline(plan, flags));
  await write(jsonText({ apiVersion: 'v1', kind: 'List', items: cluster.objects() }));
  for (const { message } of plan.warnings) warn(message);
}
