/** How one node's devices thin out under a request, and the test at which too few are left. */
import type { JSX } from 'preact';
import type { FunnelView } from '../../src/report/view/data.js';
import { percent } from '../amounts.js';

export function Funnel({ funnel }: { funnel: FunnelView }): JSX.Element {
  const { request, node, needed, stages } = funnel;
  const most = Math.max(needed, ...stages.map(({ left }) => left));
  const short = stages.findIndex(({ left }) => left < needed);
  return (
    <figure class="funnel">
      <figcaption>
        Devices on {node}; request {request} needs {needed}
      </figcaption>
      <ol>
        {stages.slice(0, short < 0 ? undefined : short + 1).map(({ label, left }, index) => (
          <li key={index} class={index === short ? 'short' : undefined}>
            <span class="track">
              <i style={{ width: percent(left, most) }} />
            </span>
            <span>
              <b>{left}</b> {label}
            </span>
          </li>
        ))}
      </ol>
    </figure>
  );
}
