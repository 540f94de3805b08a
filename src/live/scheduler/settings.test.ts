import { expect, it } from 'vitest';
import { DEFAULT_CONFIG, type SchedulerConfig } from '../../scheduler/config.js';
import { settingsOf } from './settings.js';

const flags = { schedulerName: 'berth', leaderElect: true };
const configured = (config: Partial<SchedulerConfig>) =>
  settingsOf(flags, 'home', { ...DEFAULT_CONFIG, ...config });

it("serves only its own name by default, under a lease that is not kube-scheduler's", () => {
  const { config, lease, rate } = settingsOf(flags, 'home');
  expect(config.profiles.map(({ schedulerName }) => schedulerName)).toEqual(['berth']);
  expect(lease).toEqual({
    name: 'berth',
    namespace: 'home',
    leaseMs: 15_000,
    renewDeadlineMs: 10_000,
    retryMs: 2000,
  });
  expect(rate).toBeUndefined();
});

it.each([
  [{ qps: 5 }, { qps: 5, burst: 100 }],
  [{ burst: 5 }, { qps: 50, burst: 5 }],
  [{ qps: -1, burst: 5 }, undefined],
])('takes the rate %j as %j', (clientConnection, rate) => {
  expect(configured({ clientConnection }).rate).toEqual(rate);
});

it('takes its election from the configuration', () => {
  expect(configured({ leaderElection: { leaderElect: false } }).lease).toBeUndefined();
  const leaderElection = { resourceName: 'a', resourceNamespace: 'b', leaseDuration: '1m' };
  expect(configured({ leaderElection }).lease).toMatchObject({ name: 'a', namespace: 'b', leaseMs: 60_000 });
  expect(() => configured({ leaderElection: { leaseDuration: '10s' } })).toThrow(
    'leaseDuration > renewDeadline',
  );
});
