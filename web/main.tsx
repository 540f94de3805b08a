/** Starts the page: on the view that the file holds, or on the one that the server gives. */
import { render } from 'preact';
import type { View } from '../src/report/view/data.js';
import './page.css';

function show({ plan, nodes }: View): void {
  render(<h1>{plan?.summary ?? `${nodes.length} nodes`}</h1>, document.getElementById('page')!);
}

const embedded = document.getElementById('view')?.textContent;
if (embedded) show(JSON.parse(embedded) as View);
else void fetch('api/cluster').then(async (response) => show((await response.json()) as View));
