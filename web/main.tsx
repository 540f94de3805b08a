/** Starts the page: on the view that the file holds, or on the one that the server gives. */
import { render } from 'preact';
import './base.css';
import { Workbench } from './change/workbench.js';
import { Header } from './header.js';
import { Report } from './report.js';
import { parseView } from './view.js';

const embedded = document.getElementById('view')?.textContent;
const view = embedded ? parseView(embedded) : undefined;

render(
  view ? (
    <>
      <Header view={view} />
      <main>
        <Report view={view} />
      </main>
    </>
  ) : (
    <Workbench />
  ),
  document.getElementById('page')!,
);
