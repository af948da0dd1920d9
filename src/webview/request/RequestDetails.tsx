import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { SamplingPrompt } from '../../sampling/prompt.ts';
import type { RequestPage, RequestView } from '../messages.ts';
import { Icon } from '../components/Buttons.tsx';
import { Disclosure } from '../components/Disclosure.tsx';
import { Json, RevealedText } from '../components/Verbatim.tsx';
import { findEditableKeys, PromptView, TurnView } from './Blocks.tsx';
import { ModelOptions } from './ModelOptions.tsx';
import { EditBuffer } from './editBuffer.ts';

type RequestDetailsProps = Pick<RequestPage, 'editing' | 'models'> & { readonly request: RequestView };

export function RequestDetails({ request, editing, models }: RequestDetailsProps): JSX.Element {
  const { id, facts, adaptations, answer, originalAnswer, rawParamsJson } = request;
  const revision = useMemo(() => editing && new EditBuffer(id, editing), [id, editing]);
  const promptRevision = editing === 'prompt' ? revision : undefined;
  const prompt = useEditedPrompt(request.prompt, promptRevision);
  const promptView = prompt && <PromptView prompt={prompt} revision={promptRevision} />;

  return (
    <div class="request">
      <dl class="fact-table">
        {facts.map(({ label, value }) => (
          <div>
            <dt>{label}</dt>
            <dd>
              <RevealedText text={value} />
            </dd>
          </div>
        ))}
      </dl>
      {promptRevision && request.model !== undefined && (
        <ModelOptions request={request} models={models} revision={promptRevision} />
      )}
      {adaptations.length > 0 && (
        <div class="note">
          <Icon name="info" />
          <div>
            {l10n.t('How this differs from what the server asked:')}
            <ul>
              {adaptations.map((adaptation) => (
                <li>{adaptation}</li>
              ))}
            </ul>
          </div>
        </div>
      )}
      {editing !== 'answer' && promptView}
      {answer && (
        <TurnView
          label={originalAnswer ? l10n.t('Answer, as you edited it') : l10n.t('Answer')}
          blocks={answer}
          revision={editing === 'answer' ? revision : undefined}
        />
      )}
      {originalAnswer && (
        <TurnView label={l10n.t('Claude’s original answer')} blocks={originalAnswer} revision={undefined} />
      )}
      {editing === 'answer' && promptView && (
        <Disclosure summary={l10n.t('The prompt that was sent')}>{promptView}</Disclosure>
      )}
      {rawParamsJson !== undefined && (
        <Disclosure summary={l10n.t('The request as the server sent it')}>
          <Json json={rawParamsJson} />
        </Disclosure>
      )}
    </div>
  );
}

/** An emptied text is dropped from the adapted prompt, but its textarea must remain editable. */
function useEditedPrompt(
  latest: SamplingPrompt | undefined,
  revision: EditBuffer | undefined,
): SamplingPrompt | undefined {
  const shown = useRef(revision?.wholePrompt ?? latest);
  const before = getPromptKeys(shown.current);
  const now = getPromptKeys(latest);
  const isLost = (key: string): boolean => before.has(key) && !now.has(key);
  const hasLostText = Object.keys(revision?.edits.texts ?? {}).some(isLost);
  if (!hasLostText) shown.current = latest;
  if (revision) revision.wholePrompt = hasLostText ? shown.current : undefined;
  return shown.current;
}

function getPromptKeys(prompt: SamplingPrompt | undefined): Set<string> {
  return new Set(prompt && findEditableKeys([...prompt.system, ...prompt.turns.flatMap((turn) => turn.blocks)]));
}
