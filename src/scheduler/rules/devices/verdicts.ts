/** Runs each selector once on each device. A verdict is dropped with its selector or its device. */
import type { Selector, SelectorError } from '../../../cel/selector.js';
import type { PoolDevice } from './pools.js';

const verdicts = new WeakMap<Selector, WeakMap<PoolDevice, boolean | SelectorError>>();

export function verdictOf(selector: Selector, device: PoolDevice): boolean | SelectorError {
  let known = verdicts.get(selector);
  if (!known) verdicts.set(selector, (known = new WeakMap()));
  let verdict = known.get(device);
  if (verdict === undefined) known.set(device, (verdict = selector.test(device.driver, device.spec)));
  return verdict;
}
