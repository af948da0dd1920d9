import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import { formatCost } from '../../report/format.ts';
import type { ModelChoice } from '../../sampling/record.ts';
import { getEditorLanguage } from '../locale.ts';
import type { RequestView } from '../messages.ts';
import type { EditBuffer } from './editBuffer.ts';

interface ModelOptionsProps {
  readonly request: RequestView;
  readonly models: readonly ModelChoice[];
  readonly revision: EditBuffer;
}

/** The model and the token limit. */
export function ModelOptions({ request, models, revision }: ModelOptionsProps): JSX.Element {
  const id = useId();
  const [model, setModel] = useState(revision.edits.model);
  const [typedLimit, setTypedLimit] = useState(revision.edits.maxTokens?.toString());
  const chosen = model ?? request.model;
  const choice = models.find((candidate) => candidate.id === chosen);
  const isInvalid = typedLimit !== undefined && parseTokenLimit(typedLimit) === undefined;
  const isOverruled = revision.edits.maxTokens !== undefined && revision.edits.maxTokens !== request.maxTokens;

  return (
    <div class="options">
      <div>
        <label for={`${id}-model`}>{l10n.t('Model')}</label>
        <select
          id={`${id}-model`}
          value={chosen}
          aria-describedby={`${id}-price`}
          onChange={({ currentTarget: { value } }) => {
            setModel(value);
            revision.change({ model: value });
          }}
        >
          {!choice && <option value={chosen}>{chosen}</option>}
          {models.map(({ id: value, name }) => (
            <option value={value}>{name}</option>
          ))}
        </select>
        <p class="hint" id={`${id}-price`}>
          {choice && formatPrice(choice)}
        </p>
      </div>
      <div>
        <label for={`${id}-limit`}>{l10n.t('Token limit')}</label>
        <input
          id={`${id}-limit`}
          inputMode="numeric"
          value={typedLimit ?? request.maxTokens}
          aria-invalid={isInvalid}
          aria-describedby={`${id}-used`}
          onInput={({ currentTarget: { value } }) => {
            setTypedLimit(value);
            revision.change({ maxTokens: parseTokenLimit(value) });
          }}
        />
        <p class={isInvalid ? 'hint invalid' : 'hint'} id={`${id}-used`}>
          {isInvalid && `${l10n.t('Enter a positive integer.')} `}
          {(isInvalid || isOverruled) && l10n.t('The effective limit is {0}.', request.maxTokens ?? '')}
        </p>
      </div>
    </div>
  );
}

/** Accepts `2000`, `2,000` and `2 000`. */
function parseTokenLimit(typed: string): number | undefined {
  const digits = typed.trim().replace(/[\s,.'](?=\d{3}(?!\d))/g, '');
  return /^\d{1,9}$/.test(digits) && Number(digits) > 0 ? Number(digits) : undefined;
}

function formatPrice({ inputPrice, outputPrice, isPriceAssumed }: ModelChoice): string {
  const input = formatCost(inputPrice, getEditorLanguage());
  const output = formatCost(outputPrice, getEditorLanguage());
  return isPriceAssumed
    ? l10n.t('Price unknown: counted as {0} in and {1} out for a million tokens', input, output)
    : l10n.t('{0} in and {1} out for a million tokens', input, output);
}
