import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { MAX_TOPIC_LENGTH } from '../../common/topic.ts';
import { getPageValue, setPageValue, postToHost } from '../host.ts';
import type { ReportPage } from '../messages.ts';

interface FollowUpQuestion {
  readonly text: string;
  /** How many sections the report had when this was asked. A later one under this question is its answer. */
  readonly askedAt?: number;
  /** The submitted question. After an error, `text` may hold a new one while this one is retried. */
  readonly asked?: string;
}

export interface FollowUpState {
  readonly question: FollowUpQuestion;
  readonly setQuestion: (question: FollowUpQuestion) => void;
}

/** The server normalizes a question's spaces and control characters for its heading. */
function getWords(text: string = ''): string {
  return text.normalize('NFKC').replaceAll(/[^\p{L}\p{N}]/gu, '');
}

/** The question stays in its input until its answer is in the report, so an error loses nothing. */
export function useFollowUp({ report, running }: ReportPage): FollowUpState {
  const [question, setState] = useState(getPageValue<FollowUpQuestion>('question') ?? { text: '' });
  const setQuestion = (next: FollowUpQuestion): void => {
    setPageValue('question', next);
    setState(next);
  };
  // Another window may have added an answer to another question.
  const laterSections = report?.sections.slice(question.askedAt ?? Infinity) ?? [];
  const isAnswered = !running && laterSections.some(({ heading }) => getWords(heading) === getWords(question.asked));
  useLayoutEffect(() => {
    if (isAnswered)
      setQuestion({ asked: question.asked, text: question.text.trim() === question.asked ? '' : question.text });
  }, [isAnswered]);
  return { question, setQuestion };
}

export function FollowUp({ state, question, setQuestion }: FollowUpState & { state: ReportPage }): JSX.Element {
  const isBusy = state.running !== undefined || !state.canFollowUp;
  const text = question.text.trim();
  const isTooLong = text.length > MAX_TOPIC_LENGTH;
  const canAsk = !isBusy && text !== '' && !isTooLong;
  const ask = (event: Event): void => {
    event.preventDefault();
    if (!canAsk) return;
    setQuestion({ ...question, asked: text, askedAt: state.report?.sections.length });
    postToHost({ type: 'followUp', question: text });
  };
  return (
    <div class="follow-up">
      <textarea
        rows={1}
        dir="auto"
        aria-label={l10n.t('Ask a follow-up question')}
        placeholder={l10n.t('Ask a follow-up question')}
        aria-invalid={isTooLong}
        readOnly={isBusy}
        value={question.text}
        onInput={(event) => setQuestion({ ...question, text: event.currentTarget.value })}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && ask(event)}
      />
      <button type="button" class="button primary" aria-disabled={!canAsk} onClick={ask}>
        {l10n.t('Ask')}
      </button>
      {isTooLong && (
        <p class="invalid" role="alert">
          {l10n.t('A question can have at most {0} characters. Shorten this one.', MAX_TOPIC_LENGTH)}
        </p>
      )}
    </div>
  );
}
