/** A list of nodes that is added to by typing, with suggestions. */
import type { JSX } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';

const MOST_SUGGESTIONS = 30;

interface Props {
  readonly label: string;
  readonly hint: string;
  readonly choices: readonly string[];
  readonly picked: readonly string[];
  readonly onChange: (picked: readonly string[]) => void;
}

export function NodePicker({ label, hint, choices, picked, onChange }: Props): JSX.Element {
  const [typed, setTyped] = useState('');
  const input = useRef<HTMLInputElement>(null);
  const suggestionsId = useId();
  const suggestions = choices
    .filter((choice) => choice.includes(typed.trim()) && !picked.includes(choice))
    .slice(0, MOST_SUGGESTIONS);

  /** Any name is taken, since the manifests may add the node. The server refuses one that is wrong. */
  function pick(text: string): void {
    const name = text.trim();
    if (name && !picked.includes(name)) onChange([...picked, name]);
    setTyped('');
  }

  return (
    <div>
      <label>
        {label}
        <input
          ref={input}
          value={typed}
          list={suggestionsId}
          placeholder={hint}
          autocomplete="off"
          spellcheck={false}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onChange={({ currentTarget }) => pick(currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || typed === '') return;
            event.preventDefault();
            pick(typed);
          }}
        />
      </label>
      <datalist id={suggestionsId}>
        {suggestions.map((choice) => (
          <option key={choice} value={choice} />
        ))}
      </datalist>
      <div class="picked">
        {picked.map((name) => (
          <button
            key={name}
            type="button"
            aria-label={`Don't ${label.toLowerCase()} ${name}`}
            onClick={() => {
              input.current?.focus();
              onChange(picked.filter((other) => other !== name));
            }}
          >
            {name} ×
          </button>
        ))}
      </div>
    </div>
  );
}
