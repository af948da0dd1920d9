import { buildWordTerms } from '../../retrieval/ranking/bm25.ts';
import { normalizeChunkText } from '../../retrieval/document.ts';
import { extractKeywords } from '../../text/keywords.ts';
import { normalizeForSearch } from '../../text/normalize.ts';
import { IndexView } from './index/indexView.ts';
import type { IndexedFile } from './index/storedDocument.ts';
import { removeOtherVersions } from './versions.ts';

/** Files that mention every feature or person once, and the queries that are about such files. */
const LIST_FILES = [
  {
    path: /(?:^|\/)(?:(?:change-?logs?|changes|release[-_]?notes)(?:[-_.]v?\d[^/]*)?|HISTORY|History|NEWS)(?:\.(?:mdx?|rst|txt|adoc))?$|(?:^|\/)CHANGE(?:LOG|S)[^/]*$|(?:^|\/)change-?logs?\/[^/]*\.(?:mdx?|rst|txt)$/,
    query: /chang|release|version|histor|\b(?:new|news|added|removed|fixed|deprecated|introduced|since|v?\d+\.\d+)\b/i,
  },
  {
    path: /(?:^|\/)(?:authors|contributors|credits|thanks|maintainers|backers|sponsors)(?:\.(?:mdx?|rst|txt))?$/i,
    query: /author|contribut|credit|thank|maintain|backer|sponsor|\bwho\b/i,
  },
];
const MAX_LIST_CHUNKS = 3;
const LIST_WEIGHT = 0.7;
/** A word in backticks, before `(`, with an underscore or an inner capital, or in a question about a definition. */
const IDENTIFIER = /(?<=`)[\w$]+(?=`)|[\w$]+(?=\()|[\w$]*(?:_|[a-z\d][A-Z]|[A-Z]{2}[a-z])[\w$]*/g;
const DEFINITION_QUERY = /\b(?:defin|declar|implement)/i;
const DEFINITION_WEIGHT = 2;
const MAX_IDENTIFIERS = 8;
const MAX_IDENTIFIER_FREQUENCY = 5000;

/** A definition mentions its name once, and would otherwise rank below the code that calls it. */
function boostDefinitions(view: IndexView, query: string, keywords: readonly string[]): void {
  const names = new Set([...(query.match(IDENTIFIER) ?? []), ...(DEFINITION_QUERY.test(query) ? keywords : [])]);
  for (const name of [...names].slice(0, MAX_IDENTIFIERS)) {
    const postings = view.getPostings(` ${normalizeChunkText(name, true)} `);
    if (postings.size > MAX_IDENTIFIER_FREQUENCY) continue;
    for (const [chunk, count] of postings) {
      // The name is in a definition's section as well as in its text.
      const definedName = count > 1 && chunk.kind === 'code' ? chunk.section.at(-1) : undefined;
      if (definedName?.split(/[.:#]/).at(-1) === name) view.boostChunk(chunk, DEFINITION_WEIGHT);
    }
  }
}

/** The index of `files` as `query` should see it: one version of the docs, little of changelogs, definitions first. */
export function createQueryView(files: readonly IndexedFile[], query: string, language: string): IndexView {
  const current = removeOtherVersions(files, query);
  const view = new IndexView(current);
  const keywords = extractKeywords(query, language);
  const listPaths = LIST_FILES.filter((kind) => !kind.query.test(query)).map(({ path }) => path);
  const lists = current.filter(({ record }) => listPaths.some((pattern) => pattern.test(record.title)));
  if (lists.length < current.length) {
    const words = keywords.flatMap((keyword) => normalizeForSearch(keyword).split(' ')).filter(Boolean);
    view.limitFiles(lists, words.flatMap(buildWordTerms), MAX_LIST_CHUNKS, LIST_WEIGHT);
  }
  boostDefinitions(view, query, keywords);
  return view;
}
