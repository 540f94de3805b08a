/** The file that `--scheduler-config` names. */
import { BerthError } from '../api/error.js';
import { DEFAULT_CONFIG, type SchedulerConfig } from '../scheduler/config.js';
import { readSchedulerConfig } from '../scheduler/configuration/read.js';
import { readManifests } from './files.js';

export async function loadSchedulerConfig(
  path: string | undefined,
  warn: (text: string) => void,
): Promise<SchedulerConfig> {
  if (path === undefined) return DEFAULT_CONFIG;
  const [manifest, ...others] = await readManifests([path]);
  if (manifest && others.length === 0) return readSchedulerConfig(manifest, warn);
  throw new BerthError('invalid-input', `${path} must hold one KubeSchedulerConfiguration and nothing else`);
}
