/** The bar at the top: the cluster's size, and the switch between light and dark. */
import type { JSX } from 'preact';
import type { View } from '../src/report/view/data.js';
import { countOf } from './amounts.js';

export function Header({ view }: { view?: View }): JSX.Element {
  return (
    <header class="top">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d="M2 2v12h12V2" fill="none" stroke="currentColor" stroke-width="2" />
        <path d="M5 6h6v5H5z" fill="currentColor" />
      </svg>
      <strong>Berth</strong>
      <span class="muted">{view && sizeOf(view)}</span>
      <button type="button" class="quiet" onClick={switchTheme}>
        Light / dark
      </button>
    </header>
  );
}

function sizeOf({ nodes }: View): string {
  const present = nodes.filter(({ fate }) => fate !== 'gone');
  const zones = new Set(present.flatMap(({ zone }) => zone || [])).size;
  const pods = present.reduce((sum, { pods: [, after] }) => sum + after, 0);
  return [countOf(present.length, 'node'), zones > 0 && countOf(zones, 'zone'), countOf(pods, 'pod')]
    .filter(Boolean)
    .join(' · ');
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}
