import { collapseWhitespace } from '../text/normalize.ts';
import { findSentences } from '../text/sentences.ts';
import { estimateTokens } from '../text/tokens.ts';
import type { Chunk } from './document.ts';

const MARKER_TOKENS = 4;

/** One sentence a line, so that a substring match is a run of whole sentences. One changed word can change a value. */
function getSentenceKey(text: string): string {
  const line = collapseWhitespace(text);
  const sentences = findSentences(line).map(({ start, end }) => line.slice(start, end));
  return `\n${sentences.join('\n')}\n`;
}

/**
 * The values that a passage takes from outside its text: its headings, and a date or number in its path.
 * Prose outside a file has none: it is self-contained, and is often copied between documents.
 */
function getContextKey({ kind, section, source }: Chunk): string {
  if (source.file === undefined) return kind === 'prose' ? '' : JSON.stringify([source.title, section]);
  return JSON.stringify([source.title.match(/\d+/g), section]);
}

/** Collects distinct passages within a budget of prompt tokens, which includes their headings. */
export class PassageCollector {
  readonly chunks: Chunk[] = [];
  readonly #sections = new Set<readonly string[]>();
  /** The sentence keys of the passages taken, by context key. */
  readonly #sentencesByContext = new Map<string, string>();
  #tokenCount = 0;

  get tokenCount(): number {
    return this.#tokenCount;
  }

  /** Adds each of `chunks` that keeps the total token count within `budget`. */
  addWithinBudget(chunks: Iterable<Chunk>, budget: number): void {
    for (const chunk of chunks) {
      if (this.#tokenCount + chunk.tokens > budget) continue;
      const heading = this.#sections.has(chunk.section) ? '' : ['##', chunk.source.title, ...chunk.section].join(' > ');
      const tokens = chunk.tokens + MARKER_TOKENS + estimateTokens(heading, chunk.source.language ?? 'en');
      if (this.#tokenCount + tokens > budget) continue;
      if (!this.#registerPassage(chunk)) continue;
      this.chunks.push(chunk);
      this.#sections.add(chunk.section);
      this.#tokenCount += tokens;
    }
  }

  /** Records the sentences of `passage`. Returns false if it is a duplicate. */
  #registerPassage(passage: Chunk): boolean {
    const [sentences, context] = [getSentenceKey(passage.text), getContextKey(passage)];
    const taken = this.#sentencesByContext.get(context) ?? '';
    if (taken.includes(sentences)) return false;
    this.#sentencesByContext.set(context, taken + sentences);
    return true;
  }
}
