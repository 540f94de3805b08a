/** Runs once before the tests: gets the real programs, or says which tests can't run. */
import { chromiumPath, installPrograms } from './programs.js';

export default function setup(): (() => void) | undefined {
  const lacks = [
    {
      names: installPrograms(),
      remedy: "Put Kubernetes' programs on PATH, name their folder in KUBE_BIN, or install micromamba.",
    },
    {
      names: chromiumPath() ? [] : ['chromium'],
      remedy: 'Put chromium on PATH, or name it in CHROMIUM_PATH.',
    },
  ].filter(({ names }) => names.length > 0);
  if (lacks.length === 0) return undefined;
  const missing = lacks.flatMap(({ names }) => names).join(', ');
  const remedy = lacks.map((lack) => lack.remedy).join(' ');
  if (process.env.BERTH_SKIP_NOTHING) throw new Error(`Not found: ${missing}. ${remedy}`);
  const rule = '!'.repeat(100);
  const announce = (): void =>
    console.error(`\n${rule}\nSKIPPED: every test that needs one of ${missing}.\n${remedy}\n${rule}\n`);
  announce();
  return announce;
}
