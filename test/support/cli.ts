/** Runs the built program as a user would. */
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const BERTH = fileURLToPath(new URL('../../bin/berth.js', import.meta.url));

export interface Run {
  status: number | null;
  stdout: string;
  stderr: string;
}

export function berth(
  args: string[],
  { input, env, cwd }: { input?: string | Uint8Array; env?: NodeJS.ProcessEnv; cwd?: string } = {},
): Promise<Run> {
  // No test may reach the cluster of whoever runs it.
  const isolated = { ...process.env, KUBECONFIG: '/dev/null', KUBERNETES_SERVICE_HOST: undefined, ...env };
  return new Promise((resolve) => {
    const options = { env: isolated, cwd, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [BERTH, ...args], options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}
