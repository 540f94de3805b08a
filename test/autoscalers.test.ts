/** Every command beside an autoscaler, and the machines file from the clouds' tools. */
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { berth } from './support/cli.js';

const EXAMPLE = 'examples/scale-from-zero';
const CLUSTER = ['--cluster', `${EXAMPLE}/cluster.yaml`];
const MACHINES = ['--machines', `${EXAMPLE}/machines.yaml`];
const LLM = readFileSync(`${EXAMPLE}/llm.yaml`, 'utf8');
const TOO_MANY = LLM.replace('replicas: 4', 'replicas: 8');
const ask = (command: string, input: string, ...flags: string[]) =>
  berth([command, ...CLUSTER, ...MACHINES, '-f', '-', ...flags], { input });

const folder = mkdtempSync(join(tmpdir(), 'berth-'));
function saved(name: string, content: unknown): string {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
}

describe.concurrent('beside Karpenter', () => {
  test('-o fixed raises the limit, and holds no Node', async () => {
    const { status, stdout } = await ask('plan', TOO_MANY, '-o', 'fixed');
    expect([status, stdout.match(/^kind: .*/gm)]).toEqual([0, ['kind: NodePool', 'kind: Deployment']]);
    expect((await ask('plan', stdout)).stdout).toContain('Launches 4 nodes, +$22.68 an hour.');
  });

  test('a predicted cluster keeps its launched nodes, which count against the limit', async () => {
    const next = saved('next.json', (await ask('plan', LLM, '-o', 'objects')).stdout);
    const { stdout } = await berth(['plan', '--cluster', next, ...MACHINES, '-f', '-'], { input: TOO_MANY });
    expect(stdout).toContain('launches 1 × g.12xlarge in zone a');
    expect(stdout).toContain('its limit is 12 nvidia.com/gpu; 12 in use');
  });

  test('capacity counts now and at the limits', async () => {
    const { copies, atLimits } = JSON.parse((await ask('capacity', LLM, '-o', 'json')).stdout);
    expect([copies, atLimits.workloads[0].pods, atLimits.nodes.hourlyCost]).toEqual([0, 6, 17.01]);
  });

  test('explain says what would be launched', async () => {
    expect((await ask('explain', LLM)).stdout).toContain('launches a node of type g.12xlarge in zone a');
  });

  test('audit finds the restart that the limit stops', async () => {
    const { status, stdout } = await ask(
      'audit',
      LLM.replace('replicas: 4', 'replicas: 6\n  strategy: {rollingUpdate: {maxUnavailable: 0}}'),
    );
    expect([status, stdout]).toEqual([
      1,
      expect.stringContaining('pods would lack nodes that the pools may add'),
    ]);
  });

  test.each([
    ['machines: [{name: a, capacity: {cpu: "1"}}]', 'machines[0].capacity.memory must be above 0'],
    ['machines: [{name: a, capacity: {cpu: "1", memory: 1Gi}, offering: []}]', 'offering'],
    ['machines: []', 'lists no machines'],
  ])('--machines refuses %s', async (text, message) => {
    const file = saved(`bad-${text.length}.yaml`, text);
    const run = await berth(['plan', ...CLUSTER, '--machines', file, '-f', `${EXAMPLE}/llm.yaml`]);
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

describe.concurrent('berth machines', () => {
  const machinesFrom = async (printed: unknown, ...args: string[]) => {
    const { stdout } = await berth(['machines', '-', ...args], { input: JSON.stringify(printed) });
    return JSON.parse(stdout).machines;
  };

  test('reads AWS, with zones and prices', async () => {
    const InstanceType = 'g5.xlarge';
    const type = {
      InstanceType,
      ProcessorInfo: { SupportedArchitectures: ['x86_64'] },
      VCpuInfo: { DefaultVCpus: 4 },
      MemoryInfo: { SizeInMiB: 16384 },
      NetworkInfo: { MaximumNetworkInterfaces: 4, Ipv4AddressesPerInterface: 15 },
      GpuInfo: { Gpus: [{ Name: 'A10G', Manufacturer: 'NVIDIA', Count: 1 }] },
    };
    const zones = [{ InstanceType, LocationType: 'availability-zone', Location: 'z-1a' }];
    const spot = ['0.4', '0.9'].map((SpotPrice) => ({
      InstanceType,
      AvailabilityZone: 'z-1a',
      ProductDescription: 'Linux/UNIX',
      SpotPrice,
    }));
    const more = [
      saved('zones.json', { InstanceTypeOfferings: zones }),
      saved('spot.json', { SpotPriceHistory: spot }),
    ];
    const prices = ['--prices', saved('prices.yaml', 'g5.xlarge: 1.006')];
    expect(await machinesFrom({ InstanceTypes: [type] }, ...more, ...prices)).toMatchObject([
      {
        labels: {
          'karpenter.k8s.aws/instance-gpu-name': 'a10g',
          'karpenter.k8s.aws/instance-generation': '5',
        },
        capacity: { cpu: '4', memory: '15155Mi', pods: '58', 'nvidia.com/gpu': '1' },
        reserved: { cpu: '80m', memory: '993Mi' },
        offerings: [
          { zone: 'z-1a', capacityType: 'on-demand', price: 1.006 },
          { zone: 'z-1a', capacityType: 'spot', price: 0.4 },
        ],
      },
    ]);
  });

  test('reads Google Cloud, which lists a machine once for each zone', async () => {
    const accelerators = [{ guestAcceleratorType: 'nvidia-l4', guestAcceleratorCount: 1 }];
    const printed = ['a', 'b'].map((zone) => ({
      name: 'g2-standard-4',
      zone,
      guestCpus: 4,
      memoryMb: 16384,
      accelerators,
    }));
    const [machine, ...others] = await machinesFrom(printed);
    expect([machine.capacity, machine.reserved, machine.offerings.length, others]).toEqual([
      { cpu: '4', memory: '16000Mi', 'nvidia.com/gpu': '1' },
      { cpu: '80m', memory: '2763Mi' },
      4,
      [],
    ]);
  });

  test('reads Azure, without what the subscription may not use', async () => {
    const capabilities = Object.entries({ vCPUs: '4', MemoryGB: '28', GPUs: '1' }).map(([name, value]) => ({
      name,
      value,
    }));
    const sku = (name: string, restriction: object) => ({
      name,
      resourceType: 'virtualMachines',
      capabilities,
      locationInfo: [{ location: 'WestEurope', zones: ['1', '2'] }],
      restrictions: [restriction],
    });
    const printed = [
      sku('Standard_NC4as_T4_v3', { type: 'Zone', restrictionInfo: { zones: ['2'] } }),
      sku('Standard_NC6', { type: 'Location' }),
    ];
    expect(await machinesFrom(printed)).toMatchObject([
      {
        capacity: { 'nvidia.com/gpu': '1' },
        offerings: [{ zone: 'westeurope-1', capacityType: 'on-demand' }],
      },
    ]);
  });

  test.each([
    ['{"InstanceTypes": [], "NextToken": "x"}', 'only the first page'],
    ['NAME ZONE CPUS\ne2-small a 2', 'a table leaves out the GPUs'],
  ])('refuses %j', async (input, message) => {
    expect(await berth(['machines'], { input })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
