/** Stellar's service over the wire: through grpcurl, the typed client, and bytes written by hand. */
import { Client, credentials, status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BerthClient } from '../src/grpc.js';
import { node, pod } from './support/objects.js';
import { hasProgram } from './support/programs.js';
import { grpcurl, type Served, serve } from './support/serve.js';

const SCHEDULE = 'stellar.services.scheduler.v1.Scheduler/Schedule';
const NODES = [
  { id: 'c', labels: { env: 'prod', region: 'east' } },
  { id: 'a', labels: { env: 'qa' } },
  { id: 'b', labels: { env: 'prod', region: '' } },
];

describe('with no cluster', () => {
  let server: Served;
  let client: BerthClient;
  beforeAll(async () => {
    server = await serve();
    client = new BerthClient(server.grpc);
  });
  afterAll(async () => {
    client.close();
    expect(await server.stop('SIGTERM')).toBe(0);
  });

  describe.runIf(hasProgram('grpcurl'))('grpcurl', () => {
    const call = (method: string, request: object) =>
      grpcurl('-plaintext', '-d', JSON.stringify(request), server.grpc, method);

    it('lists and describes the services by reflection', async () => {
      expect((await grpcurl('-plaintext', server.grpc, 'list')).stdout.split('\n')).toEqual([
        'berth.v1.Planner',
        'grpc.health.v1.Health',
        'grpc.reflection.v1.ServerReflection',
        'stellar.services.scheduler.v1.Scheduler',
        '',
      ]);
      const describe = async (...symbol: string[]) =>
        (await grpcurl('-plaintext', server.grpc, 'describe', ...symbol)).stdout;
      expect(await describe()).toContain('returns ( stream .berth.v1.WatchStatusResponse )');
      expect(await describe(SCHEDULE.replace('/', '.'))).toContain(
        'rpc Schedule ( .stellar.services.scheduler.v1.ScheduleRequest )',
      );
      expect(await describe('stellar.services.runtime.v1.Endpoint')).toContain(
        '.google.protobuf.Any endpoint_config = 6;',
      );
      expect((await grpcurl('-plaintext', server.grpc, 'describe', 'no.Such')).stderr).toContain(
        'Symbol not found',
      );
    });

    it.each([
      [0, undefined, 'c'],
      [2, undefined, 'a c'],
      [5, undefined, 'c a b c a'],
      [3, { node_ids: ['a', 'missing'] }, 'a a a'],
      [2, { labels: { env: 'prod', region: 'east' } }, 'b c'],
      [2, { labels: { env: 'prod', region: 'west' } }, 'b b'],
      [2, { node_ids: ['a'], labels: { region: 'west' } }, 'a b'],
      [1, { labels: { env: '' } }, ''],
    ])('places %i replicas with the preference %j on "%s"', async (replicas, placement_preference, ids) => {
      const { stdout } = await call(SCHEDULE, {
        service: { replicas, placement_preference },
        available_nodes: NODES,
      });
      const { nodes = [] } = JSON.parse(stdout);
      expect(nodes).toEqual((ids.match(/\w/g) ?? []).map((id) => NODES.find((each) => each.id === id)));
    });

    it('checks health', async () => {
      const check = (service: string) => call('grpc.health.v1.Health/Check', { service });
      expect(JSON.parse((await check('')).stdout)).toEqual({ status: 'SERVING' });
      expect(JSON.parse((await check('berth.v1.Planner')).stdout)).toEqual({ status: 'NOT_SERVING' });
      expect((await check('other')).stderr).toContain('NotFound');
      const watch = await grpcurl('-plaintext', '-max-time', '2', server.grpc, 'grpc.health.v1.Health/Watch');
      expect(JSON.parse(watch.stdout)).toEqual({ status: 'SERVING' });
    });
  });

  it("reads Stellar's field numbers, and returns a node with the fields that it doesn't know", async () => {
    // service {replicas: 2, placement_preference {node_ids: "n"}}, then nodes "m" and "n", the last with a field 9.
    const request = Buffer.from('0a07 5802 62030a016e 12030a016d 12050a016e4807'.replaceAll(' ', ''), 'hex');
    const raw = new Client(server.grpc, credentials.createInsecure());
    const same = (bytes: Buffer) => bytes;
    const answer = await new Promise((resolve) =>
      raw.makeUnaryRequest(`/${SCHEDULE}`, same, same, request, (error, bytes) =>
        resolve(error ?? bytes?.toString('hex')),
      ),
    );
    raw.close();
    expect(answer).toBe('0a050a016e4807'.repeat(2));
  });

  it('treats __proto__ as a label like any other', async () => {
    const labels = JSON.parse('{"__proto__": "x"}');
    const service = { replicas: 2n, placementPreference: { labels } };
    const { nodes } = await client.schedule({ service, availableNodes: [{ id: 'a' }, { id: 'b', labels }] });
    expect(nodes.map(({ id }) => id)).toEqual(['b', 'b']);
  });

  it('answers no nodes with no nodes', async () => {
    expect((await client.schedule({ service: {} })).nodes).toEqual([]);
  });

  it.each([
    ['no service', {}, status.INVALID_ARGUMENT, 'has no service'],
    [
      'too many replicas',
      { service: { replicas: 2n ** 64n - 1n } },
      status.INVALID_ARGUMENT,
      'the limit is 100000',
    ],
    [
      'a large request',
      { service: { name: 'x'.repeat(9 * 2 ** 20) } },
      status.RESOURCE_EXHAUSTED,
      'larger than max',
    ],
    [
      'a large answer',
      { service: { replicas: 100_000n }, availableNodes: [{ id: 'x'.repeat(2 ** 20) }] },
      status.INVALID_ARGUMENT,
      'the limit is 64 MiB',
    ],
  ])('refuses %s', async (_, request, code, details) => {
    await expect(client.schedule(request)).rejects.toMatchObject({
      code,
      details: expect.stringContaining(details),
    });
  });
});

describe('with a cluster', () => {
  let server: Served;
  let client: BerthClient;
  beforeAll(async () => {
    const open = node('open');
    const addresses = [
      { type: 'Hostname', address: 'open' },
      { type: 'InternalIP', address: '192.0.2.7' },
    ];
    server = await serve({
      cluster: [
        { ...open, status: { ...open.status, addresses } },
        node('cordoned', { unschedulable: true }),
        pod('db', { nodeName: 'open', requests: { cpu: '1' }, status: { phase: 'Running' } }),
      ],
    });
    client = new BerthClient(server.grpc);
  });
  afterAll(() => {
    client.close();
    return server.stop();
  });

  const web = (replicas: bigint) => ({ service: { name: 'web', replicas, labels: ['berth/cpu=1'] } });

  it("places on the cluster's nodes, and no call sees another's replicas", async () => {
    const answers = await Promise.all(Array.from({ length: 20 }, () => client.schedule(web(3n))));
    for (const { nodes } of answers)
      expect(nodes).toMatchObject(Array(3).fill({ id: 'open', address: '192.0.2.7' }));
  });

  it('explains replicas that do not fit', async () => {
    await expect(client.schedule(web(4n))).rejects.toMatchObject({
      code: status.RESOURCE_EXHAUSTED,
      details: expect.stringContaining(
        'web has room for 3 of 4 replicas: 0/2 nodes are available: 1 Insufficient cpu, 1 node(s) were unschedulable.',
      ),
    });
  });

  it("keeps to Stellar's rules when nodes are given", async () => {
    const { nodes } = await client.schedule({ ...web(9n), availableNodes: [{ id: 'elsewhere' }] });
    expect(nodes).toHaveLength(9);
  });
});
