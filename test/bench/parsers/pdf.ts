// Usage: node test/bench/parsers/pdf.ts [DIRECTORY], where each NAME.pdf has its reference text in NAME.expected.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { extractText } from 'unpdf';
import { parseDocument } from '../../../src/research-server/parsers/parseDocument.ts';
import { findSentences } from '../../../src/research-server/text/sentences.ts';

const directory = process.argv[2] ?? '../shared/datasets/pdf';
const MIN_SENTENCE_WORDS = 8;

const getWords = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .match(/\p{L}+|\p{N}+/gu) ?? [];

/** The reference keeps the page's line breaks, so its hyphenated words are joined first. */
function readReference(file: string): string {
  return readFileSync(file, 'utf8')
    .replaceAll(/<[^<>]+>/g, '\n\n')
    .replaceAll(/(?<=\p{L})-\n(?=\p{Ll})/gu, '');
}

/** Each extractor returns the units that would be indexed. A sentence is whole if one unit contains it. */
const extractors: Record<string, (bytes: Buffer) => Promise<string[]>> = {
  async Precis(bytes) {
    const { blocks } = await parseDocument(bytes, { fileName: 'page.pdf' }, new AbortController().signal);
    const headings = new Set(blocks.flatMap(({ section }) => section));
    return [
      ...new Set([...headings].filter((each) => !blocks.some(({ text }) => text === each))),
      ...blocks.map(({ text }) => text),
    ];
  },
  'unpdf, a page as one unit': async (bytes) => (await extractText(new Uint8Array(bytes))).text,
};

function scorePage(reference: string, units: string[]) {
  const expected = getWords(reference);
  const extracted = units.flatMap(getWords);
  const remaining = Map.groupBy(extracted, (word) => word);
  const haystack = units.map((unit) => getWords(unit).join(' ')).join('\n');
  const sentences = reference
    .split(/\n\s*\n/)
    .flatMap((text) => findSentences(text).map(({ start, end }) => text.slice(start, end)))
    .filter((text) => /[.!?]$/.test(text) && getWords(text).length >= MIN_SENTENCE_WORDS);
  return {
    matched: expected.filter((word) => remaining.get(word)?.pop()).length,
    expected: expected.length,
    extracted: extracted.length,
    whole: sentences.filter((text) => haystack.includes(getWords(text).join(' '))).length,
    sentences: sentences.length,
  };
}

const files = readdirSync(directory)
  .filter((name) => name.endsWith('.pdf'))
  .sort();
console.log('| Pages | Extractor | Word recall | Word precision | Whole sentences |\n|---|---|--:|--:|--:|');
for (const [parity, split] of ['Tuning half', 'Held-out half'].entries()) {
  for (const [name, extract] of Object.entries(extractors)) {
    const scores: ReturnType<typeof scorePage>[] = [];
    for (const file of files.filter((_, index) => index % 2 === parity).map((each) => path.join(directory, each))) {
      const units = await extract(readFileSync(file)).catch(() => []);
      scores.push(scorePage(readReference(file.replace(/pdf$/, 'expected')), units));
    }
    const getTotal = (key: string): number => scores.reduce((sum, score) => sum + score[key], 0);
    const formatRatio = (part: string, total: string): string =>
      `${((100 * getTotal(part)) / getTotal(total)).toFixed(1)}%`;
    const cells = [
      formatRatio('matched', 'expected'),
      formatRatio('matched', 'extracted'),
      `${formatRatio('whole', 'sentences')} of ${getTotal('sentences')}`,
    ];
    console.log(`| ${split} (${scores.length}) | ${name} | ${cells.join(' | ')} |`);
  }
}
