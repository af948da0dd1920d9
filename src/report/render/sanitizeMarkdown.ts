import { type CodeRange, splitAtCode } from '../codeRanges.ts';
import { AUTOLINK_TRIGGER, escapeMarkdown } from '../markers.ts';

const UNSAFE_SYNTAX = new RegExp(
  String.raw`\\[!-/:-@[-\x60{-~]|\[(\d{1,9})\]([(:]?)|[[\]<\x60]|~(?=~~)|${AUTOLINK_TRIGGER.source}`,
  'gi',
);

/**
 * Keeps the formatting of `untrusted`, and ensures that no renderer finds HTML, an image or a link in it.
 * Code is re-fenced so that it parses only as code, and the rest is escaped.
 * `cite` returns the text for a marker, or `undefined` to escape it too.
 */
export function sanitizeMarkdown(untrusted: string, cite: (number: number) => string | undefined): string {
  // A lone carriage return would merge with the line feed that sets a block of code apart.
  const markdown = untrusted.replace(/\r\n?/g, '\n');
  const escapeProse = (text: string): string =>
    text.replace(UNSAFE_SYNTAX, (match: string, number?: string, next?: string) => {
      if (number === undefined) return match.startsWith('\\') ? match : `\\${match}`;
      // `[1](…)` would be a link, and `[1]: …` would define one.
      return (cite(Number(number)) ?? `\\[${number}\\]`) + (next ? `\\${next}` : '');
    });

  const formatCode = ({ start, end, text, block }: CodeRange): string => {
    if (block) return formatFencedBlock(text, block);
    // A table cell or a formula could end inside the span, and leave the rest of it outside.
    return /[|$]/.test(text) ? escapeMarkdown(text).replace(/^[(:/.]/, '\\$&') : markdown.slice(start, end);
  };
  return splitAtCode(markdown)
    .map(({ prose, code }) => escapeProse(prose) + (code ? formatCode(code) : ''))
    .join('');
}

function formatFencedBlock(text: string, { indent, language }: NonNullable<CodeRange['block']>): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const lines = [fence + language, ...text.split('\n'), fence];
  return `\n${lines.map((line) => ' '.repeat(indent) + line).join('\n')}\n`;
}
