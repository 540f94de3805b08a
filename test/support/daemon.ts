/** A long-running child process that logs to a file and never outlives this one. */
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { eventually } from './wait.js';

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => process.exit(1));

export class Daemon {
  /** The exit status, or null if a signal ended it. */
  readonly exited: Promise<number | null>;
  readonly #child: ChildProcess;
  readonly #logFile: string;

  constructor(program: string, args: readonly string[], logFile: string) {
    const log = openSync(logFile, 'w');
    const child = spawn(program, args, { stdio: ['ignore', log, log] });
    closeSync(log);
    running.add(child);
    this.exited = new Promise((resolve) => {
      child.on('close', (status) => {
        running.delete(child);
        resolve(status);
      });
    });
    this.#child = child;
    this.#logFile = logFile;
  }

  get alive(): boolean {
    return running.has(this.#child);
  }

  log(): string {
    return readFileSync(this.#logFile, 'utf8');
  }

  /** Waits for `ready`, and fails at once with the log's end if the process exits first. */
  async until(ready: () => unknown): Promise<this> {
    const name = basename(this.#logFile, '.log');
    await eventually(name, () => !this.alive || ready());
    if (!this.alive) throw new Error(`${name} exited:\n${this.log().slice(-2000)}`);
    return this;
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }
}
