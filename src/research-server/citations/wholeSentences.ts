import { findSentences } from '../text/sentences.ts';
import { findClaims } from './claims.ts';

const PARTIAL_MARKER = / ?[[【［][\d, ^–-]{0,20}$/;
/** A last line with no word: a bullet, a list number or the rule under a table's header. */
const DANGLING_LINE = /(?:^|\n)[ \t>#*+|:-]*(?:\d{1,3}[.)] *)?\s*$/;

function isComplete(sentence: string, followingText: string): boolean {
  if (followingText.includes('\n')) return true;
  // "3." may be the start of "3.5".
  if (followingText === '' && /\d\.$/.test(sentence)) return false;
  return findSentences(`${sentence} X`).length > 1;
}

/**
 * Cuts interrupted Markdown after its last complete sentence, list item or table row. A non-empty result ends with a
 * line feed, which marks its last line as complete, so a second call changes nothing.
 */
export function trimToWholeSentences(markdown: string): string {
  let text = markdown.replace(PARTIAL_MARKER, ' ').replace(DANGLING_LINE, '\n');
  for (const { start, end, isLabel } of findClaims(text).toReversed()) {
    const sentence = text.slice(start, end);
    const rest = text.slice(end);
    const introducesCode = /```|~~~/.test(rest);
    if (isLabel ? introducesCode : isComplete(sentence, rest)) break;
    // The sentence splitter does not split before a lower-case word, as in "[1]. iPhones".
    const citedPrefix = isLabel ? '' : (/^[^]*\][.!?](?= )/.exec(sentence)?.[0] ?? '');
    text = text.slice(0, start) + citedPrefix;
    if (citedPrefix) break;
  }
  const trimmed = text.trimEnd().replace(DANGLING_LINE, '').trimEnd();
  return trimmed && `${trimmed}\n`;
}
