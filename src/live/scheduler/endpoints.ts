/** /healthz, /readyz and /metrics over HTTP. */
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import { BerthError } from '../../api/error.js';

export interface Address {
  /** Undefined for every interface. */
  readonly host?: string;
  readonly port: number;
}

export async function serveEndpoints(
  address: Address,
  isReady: () => boolean,
  metrics: Registry,
): Promise<Server> {
  async function answer(path: string | undefined): Promise<[status: number, body: string, type?: string]> {
    if (path === '/healthz' || path === '/livez') return [200, 'ok'];
    if (path === '/readyz') return isReady() ? [200, 'ok'] : [503, 'not ready'];
    if (path === '/metrics') return [200, await metrics.metrics(), metrics.contentType];
    return [404, 'not found: try /healthz, /readyz or /metrics'];
  }

  const server = createServer((request, response) => {
    answer(request.url?.split('?')[0]).then(
      ([status, body, type = 'text/plain']) => response.writeHead(status, { 'content-type': type }).end(body),
      () => response.writeHead(500).end(),
    );
  });
  try {
    await once(server.listen(address), 'listening');
  } catch (cause) {
    throw new BerthError('usage', `--listen: ${(cause as Error).message}`, { cause });
  }
  return server;
}
