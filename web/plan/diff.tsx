/** A unified diff in colour. Its text stays a patch that can be copied. */
import type { JSX } from 'preact';
import { FirstFew } from '../first-few.js';

/** A fix that adds nodes can run to many thousands. */
const LINES_AT_FIRST = 1000;
const KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'frame' };

export function Diff({ text }: { text: string }): JSX.Element {
  const lines = text.trimEnd().split('\n');
  // A removed `-- x` looks like a file's header, but only a header comes in a pair before a hunk.
  const opensFile = (index: number): boolean =>
    ['--- ', '+++ ', '@@ '].every((start, offset) => lines[index + offset]?.startsWith(start));
  const kindOf = (line: string, index: number): string | undefined =>
    opensFile(index) || opensFile(index - 1) ? 'frame' : KINDS[line.charAt(0)];
  return (
    <FirstFew items={lines} count={LINES_AT_FIRST}>
      {(shown) => (
        <pre class="diff" tabIndex={0} role="group" aria-label="Diff">
          <code>
            {shown.map((line, index) => (
              <span key={index} class={kindOf(line, index)}>{`${line}\n`}</span>
            ))}
          </code>
        </pre>
      )}
    </FirstFew>
  );
}
