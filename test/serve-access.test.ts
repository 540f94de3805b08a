/** Who gets an answer from `berth serve`, and what it refuses to start with. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { credentials, status } from '@grpc/grpc-js';
import { Agent, request } from 'undici';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { BerthClient, type ClientOptions } from '../src/grpc.js';
import { hasOpenssl, type Identity, issue } from './support/certificates.js';
import { berth } from './support/cli.js';
import { hasProgram } from './support/programs.js';
import { grpcurl, type Served, serve } from './support/serve.js';

const folder = mkdtempSync(join(tmpdir(), 'berth-access-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: string) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function grpcStatus(address: string, options?: ClientOptions) {
  const client = new BerthClient(address, options);
  const code = await client.schedule({ service: {} }).then(
    () => status.OK,
    (error) => error.code,
  );
  client.close();
  return code;
}

async function httpStatus(url: string, headers: Record<string, string> = {}, dispatcher?: Agent) {
  const { statusCode, body } = await request(url, { headers, dispatcher });
  await body.dump();
  return statusCode;
}

describe('with a token', () => {
  let server: Served;
  beforeAll(async () => {
    server = await serve({ args: ['--token-file', file('token', 'sesame\n'), '--allow-host', 'berth.test'] });
  });
  afterAll(() => server.stop());

  it('answers only the gRPC calls that carry it', async () => {
    expect(await grpcStatus(server.grpc)).toBe(status.UNAUTHENTICATED);
    expect(await grpcStatus(server.grpc, { token: 'sesam' })).toBe(status.UNAUTHENTICATED);
    expect(await grpcStatus(server.grpc, { token: 'sesame' })).toBe(status.OK);
  });

  it.runIf(hasProgram('grpcurl'))('guards reflection, but not health', async () => {
    expect((await grpcurl('-plaintext', server.grpc, 'list')).stderr).toContain('Unauthenticated');
    const listing = await grpcurl('-plaintext', '-H', 'authorization: Bearer sesame', server.grpc, 'list');
    expect(listing.stdout).toContain('berth.v1.Planner');
    const proto = ['-import-path', 'proto', '-proto', 'grpc/health.proto'];
    expect(
      (await grpcurl('-plaintext', ...proto, server.grpc, 'grpc.health.v1.Health/Check')).stdout,
    ).toContain('"SERVING"');
  });

  const authorization = 'Bearer sesame';
  it.each<[Record<string, string>, number]>([
    [{}, 401],
    [{ authorization: 'Bearer wrong' }, 401],
    [{ authorization }, 200],
    [{ authorization: `Basic ${btoa('me:sesame')}` }, 200],
    [{ authorization, host: 'berth.test', origin: 'https://berth.test' }, 200],
    [{ authorization, host: 'other.test' }, 403],
    [{ authorization, origin: 'http://other.test' }, 403],
  ])('answers HTTP with %j by %i', async (headers, expected) => {
    expect(await httpStatus(server.page, headers)).toBe(expected);
  });

  it('names the flag to use when a port is taken', async () => {
    for (const [flag, args] of [
      ['--grpc', ['--no-http', '--grpc', server.grpc]],
      ['--http', ['--grpc', '127.0.0.1:0', '--http', server.grpc]],
    ] as const) {
      const run = await berth(['serve', ...args]);
      expect(run.stderr).toContain(
        `can't listen on ${server.grpc}: it is in use. Choose another with ${flag}`,
      );
      expect(run.status).toBe(2);
    }
  });
});

describe.runIf(hasOpenssl)('with TLS', () => {
  let [authority, own, member, stranger] = [] as Identity[];
  beforeAll(() => {
    authority = issue(folder, 'authority');
    [own, member, stranger] = [
      issue(folder, 'server', authority),
      issue(folder, 'member', authority),
      issue(folder, 'stranger'),
    ];
  });

  async function serveTls(...args: string[]) {
    const server = await serve({ args: ['--tls-cert', own!.cert, '--tls-key', own!.key, ...args] });
    onTestFinished(async () => {
      await server.stop();
    });
    return server;
  }

  /** Whether gRPC and HTTP answer a client with this identity. */
  async function admits({ grpc, page }: Served, identity?: Identity) {
    const [ca, key, cert] = [authority!.cert, identity?.key, identity?.cert].map((path) =>
      path ? readFileSync(path) : undefined,
    );
    const agent = new Agent({ connect: { ca, key, cert } });
    // A TLS server name may not be an IP address.
    const named = grpc.replace('127.0.0.1', 'localhost');
    const viaGrpc = await grpcStatus(named, { credentials: credentials.createSsl(ca, key, cert) });
    const viaHttp = await httpStatus(page, {}, agent).catch(() => 0);
    await agent.destroy();
    return [viaGrpc === status.OK, viaHttp === 200];
  }

  it('serves both over TLS and not without', async () => {
    const server = await serveTls();
    expect(await admits(server)).toEqual([true, true]);
    expect(await grpcStatus(server.grpc)).toBe(status.UNAVAILABLE);
  });

  it("with a client authority, admits only that authority's certificates", async () => {
    const server = await serveTls('--tls-client-ca', authority!.cert);
    expect(await admits(server, member)).toEqual([true, true]);
    expect(await admits(server, stranger)).toEqual([false, false]);
    expect(await admits(server)).toEqual([false, false]);
  });

  it('refuses a key of another certificate, and an empty authority', async () => {
    const start = (key: string, ...args: string[]) =>
      berth(['serve', '--tls-cert', own!.cert, '--tls-key', key, ...args]);
    expect((await start(member!.key)).stderr).toContain('is not the PEM key of');
    expect((await start(own!.key, '--tls-client-ca', file('none.crt', ''))).stderr).toContain(
      'is not a PEM certificate',
    );
  });
});

it.each([
  [['--grpc', ':9000'], '0.0.0.0:9000, so it needs a token'],
  [['--http', '[::]:8080'], '[::]:8080, so it needs a token'],
  [['--token-file', file('empty', '\n')], 'must hold a token'],
  [['--tls-client-ca', 'ca.crt'], 'TLS needs both'],
  [['--workers', '0'], 'Give a whole number'],
  [['--no-grpc', '--no-http'], 'nothing to serve'],
])('refuses to start with %j', async (args, message) => {
  expect(await berth(['serve', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
