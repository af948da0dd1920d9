import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { WikiContent } from '../../support/wikiEngine.ts';

export interface Question {
  text: string;
  /** The paragraph that the question was written about. */
  paragraph: string;
  answers: string[];
}

export interface QuestionSet {
  wiki: WikiContent;
  /** Articles alternate between the halves, so none has questions in both. */
  halves: Record<'tuning' | 'held-out', Question[]>;
}

interface SquadArticle {
  title: string;
  paragraphs: { context: string; qas: { question: string; answers: { text: string }[] }[] }[];
}

export const SETS = [
  { name: 'SQuAD', language: 'en', file: 'squad-dev-v1.1.en.json' },
  { name: 'PIAF', language: 'fr', file: 'piaf-v1.0.fr.json' },
  { name: 'XQuAD Chinese', language: 'zh', file: 'xquad.zh.json' },
  { name: 'XQuAD Arabic', language: 'ar', file: 'xquad.ar.json' },
  { name: 'XQuAD German', language: 'de', file: 'xquad.de.json' },
];

export function listSavedPages(shared: string, language: string): string[] {
  const directory = path.join(shared, 'html', language);
  return existsSync(directory) ? readdirSync(directory).map((name) => path.join(directory, name)) : [];
}

export function readSet(shared: string, file: string): SquadArticle[] {
  return JSON.parse(readFileSync(path.resolve(shared, 'qa', file), 'utf8')).data;
}

/** A set in SQuAD's format as a wiki, together with the saved Wikipedia pages of its language. */
export function loadSet(shared: string, file: string, language: string): QuestionSet {
  const data = readSet(shared, file);
  const pages = data.map(({ title, paragraphs }) => [
    // Some of PIAF's titles are HTML.
    title.replace(/<[^>]*>/g, ''),
    paragraphs.map(({ context }) => `<nowiki>${context.trim().replaceAll('<', '&lt;')}</nowiki>`).join('\n\n'),
  ]);
  const selectHalf = (parity: number): Question[] =>
    data
      .filter((_, index) => index % 2 === parity)
      .flatMap(({ paragraphs }) => paragraphs)
      .flatMap(({ context, qas }) =>
        qas.map((qa) => ({ text: qa.question, paragraph: context, answers: qa.answers.map(({ text }) => text) })),
      );
  return {
    wiki: { language, files: listSavedPages(shared, language), pages: Object.fromEntries(pages) },
    halves: { tuning: selectHalf(0), 'held-out': selectHalf(1) },
  };
}

const CONTEXT = 20;
const removeWhitespace = (text: string): string => text.replace(/^\[\d+\]|[\s\p{Cf}]/gmu, '');

export function containsAnswerText(prompt: string, { answers }: Question): boolean {
  // The prompt ends with the question, which may hold its own answer.
  const shown = removeWhitespace(prompt.replace(/^[^]*?<passages>|<\/passages>[^]*/g, ''));
  return answers.some((answer) => shown.includes(removeWhitespace(answer)));
}

/** Requires the answer's surrounding words too, so that a coincidental "1973" elsewhere does not count. */
export function containsAnswerInContext(prompt: string, { paragraph, answers }: Question): boolean {
  const [shown, source] = [removeWhitespace(prompt), removeWhitespace(paragraph)];
  return answers.map(removeWhitespace).some((answer) => {
    for (let at = source.indexOf(answer); answer && at >= 0; at = source.indexOf(answer, at + 1)) {
      const end = at + answer.length;
      const windows = [source.slice(Math.max(0, at - CONTEXT), end), source.slice(at, end + CONTEXT)];
      if (windows.some((text) => text.length >= CONTEXT && shown.includes(text))) return true;
    }
    return false;
  });
}
