/** The manifests' text: typed, pasted, opened, or dropped anywhere on the page. */
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { listed } from '../../src/api/words.js';
import { readManifests } from './files.js';

interface Props {
  readonly text: string;
  readonly onEdit: (text: string) => void;
  readonly onLoad: (fileNames: string, text: string) => void;
}

export function ManifestsField({ text, onEdit, onLoad }: Props): JSX.Element {
  const chooser = useRef<HTMLInputElement>(null);
  const [failure, setFailure] = useState<string>();

  function load(files: readonly File[]): void {
    if (files.length === 0) return;
    setFailure(undefined);
    readManifests(files).then(
      (manifests) => onLoad(listed(files.map(({ name }) => name)), manifests),
      ({ message }: Error) => setFailure(message),
    );
  }
  const isDragging = useFileDrop(load);

  return (
    <div class={`manifests ${isDragging ? 'dragging' : ''}`}>
      <div class="heading">
        <label for="manifests">Manifests</label>
        <span class="buttons">
          <button type="button" class="link" onClick={() => chooser.current?.click()}>
            Open files
          </button>
          <button type="button" class="link" disabled={text === ''} onClick={() => save(text)}>
            Save
          </button>
        </span>
      </div>
      <textarea
        id="manifests"
        value={text}
        placeholder="Paste YAML or JSON, or drop files"
        spellcheck={false}
        autocapitalize="off"
        wrap="off"
        onInput={({ currentTarget }) => onEdit(currentTarget.value)}
      />
      {failure && (
        <p class="notice failure" role="alert">
          {failure}
        </p>
      )}
      <input
        ref={chooser}
        type="file"
        accept=".yaml,.yml,.json"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          load([...(currentTarget.files ?? [])]);
          // Or choosing the same file again, after an edit, would be no change.
          currentTarget.value = '';
        }}
      />
    </div>
  );
}

/** Tells whether files are being dragged over the page. */
function useFileDrop(onDrop: (files: readonly File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      // The browser would leave the page to show the file.
      event.preventDefault();
      setDragging(event.type === 'dragover');
      if (event.type === 'drop') onDrop([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  });
  return isDragging;
}

function save(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: 'manifests.yaml' }).click();
  URL.revokeObjectURL(href);
}
