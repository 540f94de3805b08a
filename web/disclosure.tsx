/** A `<details>` that draws its content only while it is open. */
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

interface Props {
  readonly summary: ComponentChildren;
  readonly startsOpen?: boolean;
  readonly class?: string;
  readonly children: ComponentChildren;
}

export function Disclosure({ summary, startsOpen = false, children, ...rest }: Props): JSX.Element {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details {...rest} open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
