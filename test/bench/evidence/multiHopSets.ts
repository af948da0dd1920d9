import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { WikiContent } from '../../support/wikiEngine.ts';
import { getSeededRandom, sampleItems } from './seeded.ts';

export interface SetDocument {
  title: string;
  text: string;
}

export interface MultiHopQuestion {
  question: string;
  type: string;
  evidence: string[];
}

export interface MultiHopSet {
  documents: SetDocument[];
  halves: Record<string, MultiHopQuestion[]>;
}

const WIKI_QUESTIONS_PER_HALF = 60;
const WIKI_RANDOM_DOCUMENTS = 500;

/** Reads `{documents, questions}` from the gzipped JSON `file`. Questions alternate between the halves. */
export function loadMultiHopSet(file: string): MultiHopSet {
  const { documents, questions } = JSON.parse(gunzipSync(readFileSync(file)).toString());
  const getHalf = (parity: number): MultiHopQuestion[] => questions.filter((_, index) => index % 2 === parity);
  return { documents, halves: { tuning: getHalf(0), 'held-out': getHalf(1) } };
}

/** Writes one Markdown file a document. File names are numbers, so only the heading holds the title. */
export function writeWorkspace({ documents }: MultiHopSet, directory: string): void {
  mkdirSync(directory, { recursive: true });
  for (const [index, { title, text }] of documents.entries()) {
    writeFileSync(path.join(directory, `${index}.md`), title ? `# ${title}\n\n${text}\n` : `${text}\n`);
  }
}

const removeQualifier = (title: string): string => title.replace(/ \([^()]*\)$/, '');
const escapeWikitext = (text: string): string => text && `<nowiki>${text.replaceAll('<', '&lt;')}</nowiki>`;

/** Converts `text` to wikitext in which each capitalized mention of a key of `titlesByName` is a link. */
function linkMentions({ title, text }: SetDocument, titlesByName: Map<string, string>): string {
  const words = [...text.matchAll(/[\p{L}\p{N}]+/gu)];
  let wikitext = '';
  let offset = 0;
  for (const [index, { index: start, 0: first }] of words.entries()) {
    if (start < offset || /^\p{Ll}/u.test(first)) continue;
    const names = words.slice(index, index + 10).map((last) => text.slice(start, last.index + last[0].length));
    const name = names.findLast((candidate) => titlesByName.has(candidate));
    if (!name || name === removeQualifier(title)) continue;
    wikitext += `${escapeWikitext(text.slice(offset, start))}[[${titlesByName.get(name)}|${name}]]`;
    offset = start + name.length;
  }
  return wikitext + escapeWikitext(text.slice(offset));
}

/**
 * Samples `set` for a wiki: some questions, their evidence, the documents that are adjacent to it in the
 * file (its distractors), and random others.
 */
export function sampleForWiki({ documents, halves }: MultiHopSet): MultiHopSet {
  const sampled = Object.entries(halves).map(
    ([half, questions]) => [half, sampleItems(questions, WIKI_QUESTIONS_PER_HALF, ({ question }) => question)] as const,
  );
  const indexes = sampled
    .flatMap(([, questions]) => questions.flatMap(({ evidence }) => evidence))
    .map((evidence) => documents.findIndex(({ text }) => text.includes(evidence)));
  const included = new Set(indexes.flatMap((index) => [index - 2, index - 1, index, index + 1, index + 2]));
  const isIncluded = ({ title }: SetDocument, index: number): boolean =>
    included.has(index) || getSeededRandom(title) < WIKI_RANDOM_DOCUMENTS / documents.length;
  return { documents: documents.filter(isIncluded), halves: Object.fromEntries(sampled) };
}

export function toWikiContent(set: MultiHopSet): WikiContent {
  const documents = set.documents
    .map(({ title, text }) => ({ title: title.replace(/&amp;/g, '&').replace(/[#<>[\]|{}]/g, ''), text }))
    .sort((a, b) => b.title.length - a.title.length);
  // The shortest title is last, so an unqualified title takes its name from the qualified ones.
  const titlesByName = new Map(documents.map(({ title }) => [removeQualifier(title), title]));
  const pages = documents.map((document) => [document.title, linkMentions(document, titlesByName)]);
  return { language: 'en', files: [], pages: Object.fromEntries(pages) };
}

const normalizeText = (text: string): string => text.replace(/^\[\d+\]/gm, '').replace(/[^\p{L}\p{N}]/gu, '');

export function hasAllEvidence(prompt: string, { evidence }: MultiHopQuestion): boolean {
  const normalized = normalizeText(prompt);
  return evidence.every((text) => normalized.includes(normalizeText(text)));
}
