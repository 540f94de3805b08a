/** Runs once before the tests: gets the real programs, or says which tests can't run. */
import { installPrograms } from './programs.js';

export default function setup(): (() => void) | undefined {
  const missing = installPrograms().join(', ');
  if (!missing) return undefined;
  const remedy = 'Put them on PATH, name their folder in KUBE_BIN, or install micromamba.';
  if (process.env.BERTH_SKIP_NOTHING) throw new Error(`Not found: ${missing}. ${remedy}`);
  const rule = '!'.repeat(100);
  const announce = (): void =>
    console.error(`\n${rule}\nSKIPPED: every test that needs one of ${missing}.\n${remedy}\n${rule}\n`);
  announce();
  return announce;
}
