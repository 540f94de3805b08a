/** Input past each stated limit, with the heap capped. A run counts only if it ends with the words for that limit. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BERTH } from '../test/support/cli.js';
import { deployment, machine, range } from './inputs.js';
import { folder, type Row, save, type Timing, timeNode, timesAsLong } from './measure.js';

const HEAP_CAP = '--max-old-space-size=512';
const DRIVER = 'gpu.example.com';

const dra = (kind: string, spec: object) => ({
  apiVersion: 'resource.k8s.io/v1',
  kind,
  metadata: { name: 'gpu' },
  spec,
});

/** Ten of these that differ in row, column and sum don't exist, and no counting shows it. */
const LATIN_SQUARE = dra('ResourceSlice', {
  driver: DRIVER,
  nodeName: 'node-0',
  pool: { name: 'square', generation: 1, resourceSliceCount: 1 },
  devices: range(100).map((cell) => {
    const [row, column] = [Math.floor(cell / 10), cell % 10];
    const attributes = { row: { int: row }, column: { int: column }, sum: { int: (row + column) % 10 } };
    return { name: `cell-${cell}`, attributes };
  }),
});

function claiming(request: object, constraints: readonly object[] = []): string {
  const requests = [{ name: 'gpu', exactly: { deviceClassName: 'gpu', ...request } }];
  const claims = () => ({ resourceClaims: [{ name: 'gpu', resourceClaimTemplateName: 'gpu' }] });
  return JSON.stringify([
    dra('ResourceClaimTemplate', { spec: { devices: { requests, constraints } } }),
    deployment(0, 1, claims),
  ]);
}

const aliases = (level: number): string => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(10)}]\n`;
const costly = 'lists.range(2000).all(a, lists.range(2000).all(b, a + b >= 0))';
const distinct = ['row', 'column', 'sum'].map((name) => ({ distinctAttribute: `${DRIVER}/${name}` }));

const EXCESSES: readonly { name: string; text: () => string; status: number; says: RegExp }[] = [
  { name: 'a file of 300 MiB', text: () => '#'.repeat(300 * 2 ** 20), status: 2, says: /256 MiB/ },
  { name: '20 million items', text: () => `[${'{},'.repeat(20e6)}{}]`, status: 2, says: /lines and items/ },
  {
    name: 'JSON nested a million deep',
    text: () => '['.repeat(1e6) + ']'.repeat(1e6),
    status: 2,
    says: /nest/,
  },
  { name: 'YAML nested a million deep', text: () => `a: ${'['.repeat(1e6)}`, status: 2, says: /nest/ },
  {
    name: 'aliases for 10^30 values',
    text: () => `a0: &a0 x\n${range(30).map(aliases).join('')}`,
    status: 2,
    says: /alias/,
  },
  { name: '2 billion replicas', text: () => JSON.stringify(deployment(0, 2e9)), status: 2, says: /replicas/ },
  {
    name: 'a selector of 4 million steps',
    text: () => claiming({ selectors: [{ cel: { expression: costly } }] }),
    status: 1,
    says: /cost limit/,
  },
  {
    name: "an allocation that counting can't settle",
    text: () => claiming({ count: 10 }, distinct),
    status: 4,
    says: /undecided/,
  },
];

export function limits(): Row[] {
  const cluster = save('cluster', [machine(0), dra('DeviceClass', {}), LATIN_SQUARE]);
  const plan = (text: string, status: number): Timing => {
    const path = join(folder, 'excess.yaml');
    writeFileSync(path, text);
    return timeNode([HEAP_CAP, BERTH, 'plan', '--cluster', cluster, '-f', path, '-o', 'json'], { status });
  };
  const small = plan(claiming({}), 0);
  return EXCESSES.map(({ name, text, status, says }) => {
    const timing = plan(text(), status);
    if (!says.test(timing.stdout + timing.stderr)) throw new Error(`${name}: ${timing.stderr}`);
    return timesAsLong(name, timing, 'a plan of one pod', small);
  });
}
