/** `npm run conformance:record -- [SEED…]` asks a real control plane again, and rewrites the recorded answers. */
import { writeFileSync } from 'node:fs';
import { recordVerdicts } from './verdicts.js';

const SEEDS = [1, 2, 3, 4, 5, 6];

for (const seed of process.argv.length > 2 ? process.argv.slice(2).map(Number) : SEEDS) {
  const lines = Object.entries(await recordVerdicts(seed)).map(
    ([pod, verdict]) => `"${pod}": ${JSON.stringify(verdict)}`,
  );
  writeFileSync(new URL(`fixtures/verdicts/${seed}.json`, import.meta.url), `{\n${lines.join(',\n')}\n}\n`);
  console.log(`recorded seed ${seed}`);
}
