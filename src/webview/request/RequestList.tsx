import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { truncateText } from '../../common/text.ts';
import { getPageValue, setPageValue, postToHost } from '../host.ts';
import type { RequestPage, RequestView } from '../messages.ts';
import { Banners } from '../components/Banners.tsx';
import { postAction, Buttons } from '../components/Buttons.tsx';
import { Disclosure } from '../components/Disclosure.tsx';
import { Header } from '../components/Header.tsx';
import { RevealedText } from '../components/Verbatim.tsx';
import { RequestDetails } from './RequestDetails.tsx';
import { EditBuffer } from './editBuffer.ts';

/** The number of requests that start expanded. The others render when expanded. */
const EXPANDED_COUNT = 3;
const PREVIEW_LENGTH = 160;

export function RequestList({ state }: { state: RequestPage }): JSX.Element {
  const { requests, editing, models, actions } = state;
  const [reviewsAnswer, setReviewsAnswer] = useState(
    getPageValue<boolean>('reviewAnswer') ?? state.reviewAnswer ?? false,
  );
  const [isExpanded, setExpanded] = useState(false);
  const list = useRef<HTMLDivElement | null>(null);
  const onAct = (action: string): void => {
    EditBuffer.flushAll();
    // The webview may have been hidden, and therefore destroyed, before its first message was posted.
    if (reviewsAnswer && editing === 'prompt') postToHost({ type: 'reviewAnswer', enabled: true });
    postAction(action);
  };
  const toggleAll = (): void => {
    for (const fold of list.current?.children ?? []) fold.toggleAttribute('open', !isExpanded);
    setExpanded(!isExpanded);
  };

  return (
    <main class="page review" onFocusOut={() => EditBuffer.flushAll()} onKeyDown={sendBeforeShortcut}>
      <div class="action-bar">
        <Header title={state.title} facts={[state.subtitle]} />
        <Buttons actions={actions} onAct={onAct} />
        {editing === 'prompt' && (
          <label class="check">
            <input
              type="checkbox"
              checked={reviewsAnswer}
              onChange={({ currentTarget: { checked } }) => {
                setReviewsAnswer(checked);
                setPageValue('reviewAnswer', checked);
                postToHost({ type: 'reviewAnswer', enabled: checked });
              }}
            />
            {l10n.t('Review the answer before the server gets it')}
          </label>
        )}
        {/* An edit error must be visible at any scroll position. */}
        {editing && <Banners banners={state.banners.slice(0, 1)} onAct={onAct} />}
      </div>
      <Banners banners={state.banners.slice(editing ? 1 : 0)} onAct={onAct} />
      {requests.length > EXPANDED_COUNT && (
        <button type="button" class="link view-choice" onClick={toggleAll}>
          {isExpanded ? l10n.t('Collapse All') : l10n.t('Expand All')}
        </button>
      )}
      <div ref={list} class={requests.length === 1 ? 'requests single' : 'requests'}>
        {requests.map((request, index) => (
          <Disclosure
            key={`${editing} ${request.id}`}
            open={index < EXPANDED_COUNT}
            summary={
              <>
                <strong>{l10n.t('Request {0} of {1}', index + 1, requests.length)}</strong>
                <span class="muted one-line" dir="auto">
                  <RevealedText text={getRequestPreview(request)} />
                </span>
              </>
            }
          >
            <RequestDetails request={request} editing={editing} models={models} />
          </Disclosure>
        ))}
      </div>
    </main>
  );
}

/** A shortcut may hide this page, or allow the request from outside it. */
function sendBeforeShortcut({ ctrlKey, metaKey, altKey }: KeyboardEvent): void {
  if (ctrlKey || metaKey || altKey) EditBuffer.flushAll();
}

/** Requests in a batch usually share a prefix, so the last message distinguishes them best. */
function getRequestPreview({ prompt }: RequestView): string {
  const blocks = [...(prompt?.system ?? []), ...(prompt?.turns.at(-1)?.blocks ?? [])];
  const text = blocks.flatMap((block) => (block.type === 'text' && block.key ? [block.text] : [])).at(-1) ?? '';
  return truncateText(text, PREVIEW_LENGTH);
}
