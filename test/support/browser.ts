/** Opens the page in chromium, and fails a test whose page errs or calls anything but its own server. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { chromiumPath } from './programs.js';

export const hasChromium = chromiumPath() !== undefined;

export interface Opener {
  url(address: string, options?: BrowserContextOptions): Promise<Page>;
  /** As a file, the way that `berth plan -o html` is read. */
  html(text: string, options?: BrowserContextOptions): Promise<Page>;
}

/** One browser for the enclosing suite. */
export function useBrowser(): Opener {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: chromiumPath(),
      args: ['--disable-gpu', '--disable-quic'],
    });
  });
  afterAll(() => browser.close());

  async function url(address: string, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await browser.newPage(options);
    const faults: string[] = [];
    page.on('request', (request) => {
      if (!request.url().startsWith(address)) faults.push(`requested ${request.url()}`);
    });
    page.on('pageerror', ({ message }) => faults.push(message));
    // What the policy blocks never becomes a request, and shows only here.
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(address);
    return page;
  }

  function html(text: string, options?: BrowserContextOptions): Promise<Page> {
    const folder = mkdtempSync(join(tmpdir(), 'berth-page-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'plan.html');
    writeFileSync(file, text);
    return url(pathToFileURL(file).href, options);
  }

  return { url, html };
}

export function verdictIs(page: Page, start: string): Promise<void> {
  return page.getByRole('heading', { level: 1, name: new RegExp(`^${start}`) }).waitFor();
}

/** Presses Tab, or the key given, until the element with this text or label has the focus. */
export async function tabTo(page: Page, name: string, key = 'Tab'): Promise<void> {
  const target = page.getByLabel(name, { exact: true }).or(page.getByText(name, { exact: true }));
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press(key);
    if ((await target.and(page.locator(':focus')).count()) > 0) return;
  }
  throw new Error(`${key} never reaches "${name}"`);
}
