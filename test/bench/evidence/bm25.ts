import type { SetDocument } from './multiHopSets.ts';

const K1 = 1.2;
const B = 0.75;
const tokenize = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Plain BM25 over whole documents. The result returns the best documents that fit in `maxTokens`. */
export function createBm25Baseline(
  documents: SetDocument[],
  countTokens: (text: string) => number,
): (query: string, maxTokens: number) => string {
  const texts = documents.map(({ title, text }) => `${title}\n${text}\n`);
  const postings = new Map<string, Map<number, number>>();
  const lengths = texts.map((text, index) => {
    const words = tokenize(text);
    for (const word of words) {
      const counts = postings.get(word) ?? new Map<number, number>();
      postings.set(word, counts.set(index, (counts.get(index) ?? 0) + 1));
    }
    return words.length;
  });
  const meanLength = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;

  return (query, maxTokens) => {
    const scores = new Map<number, number>();
    for (const word of new Set(tokenize(query))) {
      const counts = postings.get(word) ?? new Map<number, number>();
      const idf = Math.log(1 + (texts.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [index, count] of counts) {
        const lengthNorm = K1 * (1 - B + (B * lengths[index]) / meanLength);
        scores.set(index, (scores.get(index) ?? 0) + (idf * count) / (count + lengthNorm));
      }
    }
    let prompt = '';
    let tokenCount = 0;
    for (const [index] of [...scores].sort((a, b) => b[1] - a[1])) {
      tokenCount += countTokens(texts[index]);
      if (tokenCount > maxTokens) break;
      prompt += texts[index];
    }
    return prompt;
  };
}
