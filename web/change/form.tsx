/** The change: manifests, nodes to drain and nodes to lose. */
import type { JSX, TargetedKeyboardEvent } from 'preact';
import { useMemo } from 'preact/hooks';
import { ZONE } from '../../src/api/labels.js';
import type { NodeView } from '../../src/report/view/data.js';
import { ManifestsField } from './manifests.js';
import { NodePicker } from './node-picker.js';
import type { Change } from './server.js';

interface Props {
  readonly change: Change;
  readonly nodes?: readonly NodeView[];
  readonly isBusy: boolean;
  readonly onEdit: (change: Change) => void;
  readonly onLoad: (fileNames: string, manifests: string) => void;
  readonly onPlan: (change: Change) => void;
  readonly onCancel: () => void;
}

export function ChangeForm({ change, nodes, isBusy, onEdit, onLoad, onPlan, onCancel }: Props): JSX.Element {
  const edit = (fields: Partial<Change>): void => onEdit({ ...change, ...fields });
  const names = useMemo(() => nodes?.map(({ name }) => name) ?? [], [nodes]);
  const losable = useMemo(() => {
    const zones = new Set(nodes?.flatMap(({ zone }) => zone || []));
    return [...[...zones].map((zone) => `${ZONE}=${zone}`), ...names];
  }, [nodes, names]);

  function onKeyDown(event: TargetedKeyboardEvent<HTMLFormElement>): void {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    onPlan(change);
  }

  return (
    <form
      class="change"
      aria-label="Change"
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        onPlan(change);
      }}
    >
      <ManifestsField text={change.manifests} onEdit={(manifests) => edit({ manifests })} onLoad={onLoad} />
      <label>
        Namespace
        <input
          value={change.namespace}
          placeholder="for manifests that name none"
          spellcheck={false}
          onInput={({ currentTarget }) => edit({ namespace: currentTarget.value.trim() })}
        />
      </label>
      <NodePicker
        label="Drain"
        hint="a node's name"
        choices={names}
        picked={change.drains}
        onChange={(drains) => edit({ drains })}
      />
      <NodePicker
        label="Lose"
        hint="a node's name, or LABEL=VALUE"
        choices={losable}
        picked={change.losses}
        onChange={(losses) => edit({ losses })}
      />
      <div class="submit">
        <button type="submit" class="primary">
          {isBusy ? 'Planning…' : 'Plan'}
        </button>
        {isBusy ? (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        ) : (
          <span class="muted">Ctrl+Enter</span>
        )}
      </div>
    </form>
  );
}
