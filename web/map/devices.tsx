/** Devices as cells in their holders' colours. */
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { DeviceSet } from '../../src/report/view/data.js';
import { FirstFew } from '../first-few.js';
import { classOf, describeShare, Holders } from './holders.js';

/** More become one bar, since a device plugin may count thousands. */
const MOST_CELLS = 32;

function DeviceCells({ set: { shares } }: { set: DeviceSet }): JSX.Element {
  const palette = useContext(Holders);
  const isBar = shares.reduce((sum, { count }) => sum + count, 0) > MOST_CELLS;
  return (
    <span class={isBar ? 'cells joined' : 'cells'}>
      {shares.flatMap((share, index) =>
        Array.from({ length: isBar ? 1 : share.count }, (_, copy) => (
          <i
            key={`${index} ${copy}`}
            class={classOf(share.heldBy, palette)}
            title={describeShare(share, palette)}
            style={isBar ? { flexGrow: share.count } : undefined}
          />
        )),
      )}
    </span>
  );
}

/** Each source's cells. Where they change hands, those from before the plan come first. */
export function DeviceRows({
  sets,
  before = [],
}: {
  sets: readonly DeviceSet[];
  before?: readonly DeviceSet[];
}): JSX.Element {
  const sources = new Set([...sets, ...before].map(({ source }) => source));
  return (
    <>
      {[...sources].map((source) => {
        const [was, is] = [before, sets].map((list) => list.find((set) => set.source === source));
        return (
          <div key={source} class="devices">
            {was && JSON.stringify(was) !== JSON.stringify(is) && (
              <>
                <DeviceCells set={was} /> →
              </>
            )}
            {is ? <DeviceCells set={is} /> : ' none'}
            <span class="label">{source}</span>
          </div>
        );
      })}
    </>
  );
}

export function DeviceList({ sets }: { sets: readonly DeviceSet[] }): JSX.Element {
  const palette = useContext(Holders);
  return (
    <ul class="plain">
      {sets.map(({ source, shares }) => (
        <li key={source}>
          <span class="muted">{source}</span>
          {shares.map((share, index) => (
            <p key={index}>
              <i class={classOf(share.heldBy, palette)} /> {describeShare(share, palette)}
            </p>
          ))}
        </li>
      ))}
    </ul>
  );
}

export function SharedDevices({ sets }: { sets: readonly DeviceSet[] }): JSX.Element {
  return (
    <div class="zone">
      <h3>Devices that belong to no one node</h3>
      <FirstFew items={sets} count={12}>
        {(shown) => (
          <div class="tiles">
            {shown.map((set) => (
              <div key={set.source} class="tile">
                <DeviceCells set={set} />
                <DeviceList sets={[set]} />
              </div>
            ))}
          </div>
        )}
      </FirstFew>
    </div>
  );
}
