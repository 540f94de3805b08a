/** What the map's colours mean. A holder's name finds its nodes. */
import type { JSX } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import type { View } from '../../src/report/view/data.js';
import { classOf, Holders } from './holders.js';
import { everyDeviceSet } from './usage.js';

interface Props {
  readonly view: View;
  readonly showsDevices: boolean;
  readonly onFind: (name: string) => void;
}

export function Legend({ view, showsDevices, onFind }: Props): JSX.Element {
  const palette = useContext(Holders);
  const signs = useMemo(() => signsOf(view, showsDevices, palette.hasOthers), [view, showsDevices, palette]);
  return (
    <div class="legend">
      {signs.map(([className, meaning]) => (
        <span key={meaning}>
          <i class={className} /> {meaning}
        </span>
      ))}
      {showsDevices &&
        palette.coloured.map((holder) => {
          const name = palette.names[holder]!;
          return (
            <button key={name} type="button" class="link" title="Find its nodes" onClick={() => onFind(name)}>
              <i class={classOf([holder], palette)} /> {name}
            </button>
          );
        })}
    </div>
  );
}

/** Only those that the map uses. */
function signsOf(view: View, showsDevices: boolean, hasOthers: boolean): [string, string][] {
  const { plan, nodes } = view;
  const shares = everyDeviceSet(view).flatMap((set) => set.shares);
  const has = (hands: 'free' | 'unusable'): boolean =>
    showsDevices && shares.some(({ heldBy }) => heldBy === hands);
  const signs: [isUsed: boolean, className: string, meaning: string][] = [
    [true, 'kept', 'requested'],
    [plan !== undefined, 'taken', 'added by the plan'],
    [plan !== undefined, 'freed', 'freed'],
    [!showsDevices && nodes.some(({ fate }) => fate), 'square changed', 'changed'],
    [!showsDevices && nodes.some(({ condition }) => condition), 'square closed', 'cordoned or not ready'],
    [!showsDevices && nodes.some(({ fate }) => fate === 'gone'), 'square gone', 'gone'],
    [has('free'), 'device free', 'free device'],
    [has('unusable'), 'device unusable', 'unusable device'],
    [showsDevices && hasOthers, 'device', 'other holders'],
  ];
  return signs.flatMap(([isUsed, ...sign]) => (isUsed ? [sign] : []));
}
