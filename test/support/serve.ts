/** Starts `berth serve` on free loopback ports, and calls it with grpcurl. */
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BERTH, type Run } from './cli.js';
import { Daemon } from './daemon.js';
import { programPath } from './programs.js';

export interface Served {
  /** `HOST:PORT`. */
  readonly grpc: string;
  /** The page's URL. */
  readonly page: string;
  log(): string;
  /** Resolves to the exit status. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** `cluster` is the text or the objects of a cluster file. Without it or `--kubeconfig`, there is no cluster. */
export async function serve({
  cluster,
  args = [],
}: {
  cluster?: string | object[];
  args?: string[];
} = {}): Promise<Served> {
  const folder = mkdtempSync(join(tmpdir(), 'berth-serve-'));
  const file = join(folder, 'cluster.yaml');
  if (cluster)
    writeFileSync(
      file,
      typeof cluster === 'string'
        ? cluster
        : JSON.stringify({ apiVersion: 'v1', kind: 'List', items: cluster }),
    );
  // No test may reach the cluster of whoever runs it.
  const source = cluster ? ['--cluster', file] : args.includes('--kubeconfig') ? [] : ['--no-cluster'];
  const ports = ['--grpc', '127.0.0.1:0', '--http', '127.0.0.1:0'];
  const daemon = new Daemon(
    process.execPath,
    [BERTH, 'serve', ...ports, ...source, ...args],
    join(folder, 'serve.log'),
  );
  const printed = (label: string): string =>
    new RegExp(`^${label} +(\\S+)`, 'm').exec(daemon.log())?.[1] ?? '';
  await daemon.until(() => printed('Page'));
  return {
    grpc: printed('gRPC'),
    page: printed('Page'),
    log: () => daemon.log(),
    stop: (signal) => daemon.stop(signal).finally(() => rmSync(folder, { recursive: true, force: true })),
  };
}

export function grpcurl(...args: string[]): Promise<Run> {
  return new Promise((resolve) => {
    const child = execFile(programPath('grpcurl'), args, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}
