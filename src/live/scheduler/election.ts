/** Leader election on a Lease. It follows the convention that kube-scheduler does, so the two can share one. */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Lease } from '../../api/generated/types.js';
import { type Client, refusedWith } from '../../sources/client.js';
import { pathOf, resourceOf } from '../../sources/discovery.js';
import { microTime } from './micro-time.js';

export interface ElectionSettings {
  readonly name: string;
  readonly namespace: string;
  /** How long the others wait, after the last renewal that they saw. */
  readonly leaseMs: number;
  /** How long a leader acts after a renewal. The gap to `leaseMs` is for its requests that are still under way. */
  readonly renewDeadlineMs: number;
  readonly retryMs: number;
}

const LEASES = resourceOf('Lease');

/** Every duration is measured on this process's monotonic clock: the replicas' clocks need not agree. */
export class Election {
  readonly identity = `${hostname()}_${randomUUID()}`;
  readonly #client: Client;
  readonly #settings: ElectionSettings;
  readonly #log: Logger;
  /** The Lease's spec as last read, and when it was first seen so. A write to its metadata renews nothing. */
  #seen?: { readonly spec: Lease['spec']; readonly since: number };
  /** The answer to this replica's last write, unless a later one has failed. */
  #written?: Lease;
  #leadsUntil = -Infinity;
  /** Undefined before the first try. */
  #inTouch: boolean | undefined;

  constructor(client: Client, settings: ElectionSettings, log: Logger) {
    this.#client = client;
    this.#settings = settings;
    this.#log = log;
  }

  /** Asked before every write, because a process that was paused wakes before its timers do. */
  get leading(): boolean {
    return performance.now() < this.#leadsUntil;
  }

  /** Whether the last look at the lease succeeded. */
  get inTouch(): boolean {
    return this.#inTouch === true;
  }

  /** Resolves once this replica leads, or the signal aborts. Rejects if the very first try shows that it never can. */
  async acquire(signal: AbortSignal): Promise<void> {
    this.#log.info(
      { lease: `${this.#settings.namespace}/${this.#settings.name}`, identity: this.identity },
      'standing by',
    );
    while (!signal.aborted) {
      await this.#claim(this.#settings.renewDeadlineMs, signal);
      if (this.leading) return this.#log.info('took the lease');
      await sleep(this.#settings.retryMs * (1 + Math.random() / 5), undefined, { signal }).catch(() => {});
    }
  }

  /** Resolves once the lease is lost, or the signal aborts. */
  async hold(signal: AbortSignal): Promise<void> {
    const leftMs = (): number => Math.max(this.#leadsUntil - performance.now(), 0);
    while (this.leading) {
      await sleep(Math.min(this.#settings.retryMs, leftMs()), undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      // At most half the term, so that one dead connection doesn't use it all up.
      if (this.leading) await this.#claim(Math.min(leftMs(), this.#settings.renewDeadlineMs / 2), signal);
    }
    this.#log.warn('lost the lease');
  }

  /** Lets the next replica start at once. The caller has no write under way. */
  async release(): Promise<void> {
    if (!this.leading) return;
    this.#leadsUntil = -Infinity;
    const signal = AbortSignal.timeout(this.#settings.renewDeadlineMs);
    try {
      const lease = await this.#read(signal);
      if (lease?.spec.holderIdentity !== this.identity) return;
      await this.#write(lease, { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1 }, signal);
    } catch (error) {
      this.#log.warn({ error: String(error) }, 'could not release the lease; it will expire');
    }
  }

  /** Takes or renews the lease if it may. */
  async #claim(timeoutMs: number, stop: AbortSignal): Promise<void> {
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, timeoutMs);
    stop.addEventListener('abort', abort);
    try {
      // A leader renews in one request. If the lease has changed since, that fails, and the next try reads it.
      const own = this.leading ? this.#written : undefined;
      this.#written = undefined;
      const lease = own ?? (await this.#read(attempt.signal));
      if (lease && this.#isAnothers(lease)) {
        this.#leadsUntil = -Infinity;
      } else {
        // Counted from before the request: the others count from after it.
        const started = performance.now();
        this.#written = await this.#write(lease, this.#claimed(lease), attempt.signal);
        this.#leadsUntil = started + this.#settings.renewDeadlineMs;
      }
      this.#inTouch = true;
    } catch (error) {
      if (this.#inTouch === undefined && refusedWith(error, 401, 403, 404, 422)) throw error;
      this.#inTouch = refusedWith(error, 409);
      if (!this.#inTouch && !stop.aborted)
        this.#log.warn({ error: String(error) }, 'could not update the lease');
    } finally {
      clearTimeout(timer);
      stop.removeEventListener('abort', abort);
    }
  }

  #isAnothers({ spec }: Lease): boolean {
    const { holderIdentity, leaseDurationSeconds = 0 } = spec;
    if (!this.#seen || !isDeepStrictEqual(this.#seen.spec, spec))
      this.#seen = { spec, since: performance.now() };
    if (!holderIdentity || holderIdentity === this.identity) return false;
    return performance.now() < this.#seen.since + leaseDurationSeconds * 1000;
  }

  #claimed(lease: Lease | undefined): Lease['spec'] {
    const now = microTime(new Date());
    const renewed = {
      ...lease?.spec,
      leaseDurationSeconds: Math.ceil(this.#settings.leaseMs / 1000),
      renewTime: now,
    };
    if (lease?.spec.holderIdentity === this.identity) return renewed;
    const leaseTransitions = lease ? (lease.spec.leaseTransitions ?? 0) + 1 : 0;
    return { ...renewed, holderIdentity: this.identity, acquireTime: now, leaseTransitions };
  }

  async #read(signal: AbortSignal): Promise<Lease | undefined> {
    try {
      return await this.#client.get<Lease>(pathOf(LEASES, this.#settings), { signal });
    } catch (error) {
      if (refusedWith(error, 404)) return undefined;
      throw error;
    }
  }

  /** The resource version makes an update fail if another replica wrote first, and a create fails likewise. */
  #write(lease: Lease | undefined, spec: Lease['spec'], signal: AbortSignal): Promise<Lease> {
    const { name, namespace } = this.#settings;
    return this.#client.send({
      method: lease ? 'PUT' : 'POST',
      path: pathOf(LEASES, { namespace, name: lease && name }),
      body: { metadata: lease?.metadata ?? { name, namespace }, spec },
      signal,
    });
  }
}
