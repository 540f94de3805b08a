/** A unified diff in colour. Its text stays a patch that can be copied. */
import type { JSX } from 'preact';

const KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'frame' };

export function Diff({ text }: { text: string }): JSX.Element {
  const lines = text.trimEnd().split('\n');
  // A removed `-- x` looks like a file's header, but only a header comes in a pair before a hunk.
  const opensFile = (index: number): boolean =>
    ['--- ', '+++ ', '@@ '].every((start, offset) => lines[index + offset]?.startsWith(start));
  return (
    <pre class="diff" tabIndex={0} role="group" aria-label="Diff">
      <code>
        {lines.map((line, index) => (
          <span
            key={index}
            class={opensFile(index) || opensFile(index - 1) ? 'frame' : KINDS[line.charAt(0)]}
          >
            {`${line}\n`}
          </span>
        ))}
      </code>
    </pre>
  );
}
