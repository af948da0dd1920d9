import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { renderMarkdown } from '../report/render/html.ts';
import { getPageValue, setPageValue } from './host.ts';
import type { ResultBlock, ResultPage } from './messages.ts';
import { Banners } from './components/Banners.tsx';
import { Buttons, Icon } from './components/Buttons.tsx';
import { Header } from './components/Header.tsx';
import { Media } from './components/Media.tsx';
import { Prose } from './components/Prose.tsx';
import { Json, RevealedText, Verbatim } from './components/Verbatim.tsx';

const MAX_MARKDOWN_LENGTH = 200_000;

export function Result({ state }: { state: ResultPage }): JSX.Element {
  // Verbatim by default: Markdown would turn `__init__` into bold and drop backslashes.
  const [isMarkdown, setMarkdown] = useState(getPageValue<boolean>('markdown') ?? false);
  const { blocks, banners, requests } = state;
  return (
    <main class="page">
      <Header title={state.title} facts={[state.subtitle]} toolbar={state.toolbar} />
      <Banners banners={banners} />
      {blocks.some((block) => block.type === 'text') && (
        <label class="check view-choice">
          <input
            type="checkbox"
            checked={isMarkdown}
            onChange={({ currentTarget: { checked } }) => {
              setMarkdown(checked);
              setPageValue('markdown', checked);
            }}
          />{' '}
          {l10n.t('Show text as Markdown')}
        </label>
      )}
      {blocks.map((block, index) => (
        <div class="result-block">
          <ResultBlockView block={block} id={`result-${index}`} isMarkdown={isMarkdown} />
        </div>
      ))}
      {blocks.length === 0 && banners.length === 0 && <p class="muted">{l10n.t('The result is empty.')}</p>}
      {requests.length > 0 && (
        <section class="appendix">
          <h2>{l10n.t('Sampling requests')}</h2>
          <ul class="rows">
            {requests.map(({ summary, preview, open }) => (
              <li key={open.id} class="call-request">
                <div>
                  <div>{summary}</div>
                  <div class="muted one-line" dir="auto">
                    <RevealedText text={preview} />
                  </div>
                </div>
                <Buttons actions={[open]} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </main>
  );
}

function ResultBlockView({
  block,
  id,
  isMarkdown,
}: {
  block: ResultBlock;
  id: string;
  isMarkdown: boolean;
}): JSX.Element {
  switch (block.type) {
    case 'text':
      return <ResultText text={block.text} id={id} isMarkdown={isMarkdown} />;
    case 'json':
      return (
        <>
          <h2 class="label">{block.label}</h2>
          <Json json={block.json} />
        </>
      );
    case 'image':
    case 'audio':
      return <Media {...block} />;
    case 'resource':
      return (
        <>
          <p class="resource">
            <Icon name="file" /> <code dir="ltr">{block.uri}</code> <span class="muted">{block.description}</span>
          </p>
          {block.text !== undefined && <Verbatim text={block.text} />}
        </>
      );
  }
}

function ResultText({ text, id, isMarkdown }: { text: string; id: string; isMarkdown: boolean }): JSX.Element {
  return useMemo(() => {
    if (text.length > MAX_MARKDOWN_LENGTH) return <Verbatim text={text} />;
    // Many tools answer with JSON as text.
    if (/^\s*(\{\s*"|\[\s*["{[\d])/.test(text) && /[\]}]$/.test(text.trimEnd())) return <Json json={text} />;
    if (!isMarkdown) return <Verbatim text={text} />;
    return (
      <div class="prose">
        <Prose blocks={renderMarkdown(text, 2)} id={id} />
      </div>
    );
  }, [text, id, isMarkdown]);
}
