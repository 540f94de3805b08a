// The least that JavaScript can do for the basic shape: for each pod, score every node by room, balance and spread.
// It checks nothing, makes no objects and reports nothing. Usage: node floor.js CLUSTER CHANGE
import { readFileSync } from 'node:fs';

const [nodes, deployments] = process.argv
  .slice(2)
  .map((file) => JSON.parse(readFileSync(file, 'utf8')).items);
const ZONES = 5;
const size = nodes.length;
const freeCpu = Float64Array.from(nodes, ({ status }) => Number(status.allocatable.cpu) * 1000);
const freeMemory = Float64Array.from(
  nodes,
  ({ status }) => Number.parseInt(status.allocatable.memory, 10) * 1024,
);
const [allCpu, allMemory] = [freeCpu.slice(), freeMemory.slice()];
const zoneOf = Uint8Array.from(nodes, (_, index) => index % ZONES);
const fit = new Int32Array(size);
const crowding = new Int32Array(size);

function rate(node, cpu, memory) {
  const cpuLeft = (freeCpu[node] - cpu) / allCpu[node];
  const memoryLeft = (freeMemory[node] - memory) / allMemory[node];
  fit[node] =
    cpuLeft < 0 || memoryLeft < 0
      ? -1000
      : 50 * (cpuLeft + memoryLeft) + 50 * (2 - Math.abs(cpuLeft - memoryLeft));
}

function choose(perHost, perZone) {
  const [hostWeight, zoneWeight] = [Math.log(size + 2), Math.log(ZONES + 2)];
  let least = 1e9;
  let most = 0;
  for (let node = 0; node < size; node++) {
    const value = (perHost[node] * hostWeight + perZone[zoneOf[node]] * zoneWeight + 6.5) | 0;
    crowding[node] = value;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  let chosen = 0;
  let top = -1e9;
  for (let node = 0; node < size; node++) {
    const total = fit[node] + 2 * (((100 * (most + least - crowding[node])) / most) | 0);
    if (total <= top) continue;
    top = total;
    chosen = node;
  }
  return chosen;
}

for (const { spec } of deployments) {
  const [cpu, memory] = Object.values(spec.template.spec.containers[0].resources.requests).map((text) =>
    Number.parseInt(text, 10),
  );
  const [perHost, perZone] = [new Int32Array(size), new Int32Array(ZONES)];
  for (let node = 0; node < size; node++) rate(node, cpu, memory);
  for (let replica = 0; replica < spec.replicas; replica++) {
    const node = choose(perHost, perZone);
    freeCpu[node] -= cpu;
    freeMemory[node] -= memory;
    perHost[node]++;
    perZone[zoneOf[node]]++;
    rate(node, cpu, memory);
  }
}
