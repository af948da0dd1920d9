export interface TextRange {
  readonly start: number;
  readonly end: number;
}

// A sentence keeps its closing quotes and the citation markers that follow its full stop.
const TAIL = String.raw`["'”’»」』)*_]{0,4}(?: ?\[\d{1,9}\]){0,50}`;
const SENTENCE_END = new RegExp(String.raw`[.!?…؟।۔։]${TAIL}(?=\s+[^\s\p{Ll}[])|[。！？]${TAIL}`, 'gu');
const ABBREVIATION =
  /(?:^|[\s("“„.-])(?:\p{Lu}|[cpvz]|Mrs?|Ms|Dr|Prof|Ste?|Mt|Jr|Sr|Gen|Col|Lt|Rev|Sen|Gov|Inc|Ltd|Co|Nos?|Nr|Fig|Vol|MM|Mme|vs|ca|cf|pp|al|av|apr|env|bzw|Mio|Mrd|approx|e\.g|i\.e|[ap]\.m|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$/u;
// German writes an ordinal as "20. Juli" or "im 19. Jahrhundert".
const ORDINAL = /(?:^|\s)(?:[Aa]m|[Ii]m|[Dd]e[mnrs]|[Dd]ie|[Dd]as|[Vv]om|zum|bis|und|[Aa]b|[Ss]eit) \d{1,2}\.$/;

/** The range of each sentence in a paragraph, without surrounding whitespace. */
export function findSentences(text: string): TextRange[] {
  const ends = [...text.matchAll(SENTENCE_END)]
    .map((match) => match.index + match[0].length)
    .filter((end) => {
      const before = text.slice(Math.max(0, end - 12), end);
      return !ABBREVIATION.test(before) && !ORDINAL.test(before);
    });
  return [...ends, text.length].flatMap((end, index) => {
    const sentence = text.slice(ends[index - 1] ?? 0, end).trimStart();
    const start = end - sentence.length;
    return sentence ? { start, end: start + sentence.trimEnd().length } : [];
  });
}
