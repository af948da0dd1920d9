import { simplifyHan } from '../../report/simplifyHan.ts';
import { normalizeForSearch } from '../text/normalize.ts';

const QUOTATION = /"([^"]{1,600})"|[“„]([^“”„]{1,600})[”“]|«([^«»]{1,600})»|「([^「」]{1,600})」/g;

const normalizeQuotation = (text: string): string => simplifyHan(normalizeForSearch(text)).replaceAll(' ', '');

/** Quotations that the passages do not contain verbatim. An ellipsis or a bracket may stand for a gap. */
export function findMissingQuotations(sentence: string, passages: string): string[] {
  const quotations = [...sentence.matchAll(QUOTATION)].map((match) => match.slice(1).join('').trim());
  const source = quotations.length > 0 ? normalizeQuotation(passages) : '';
  return quotations.filter((quotation) =>
    quotation.split(/…|\.\.\.|\[[^[\]]*\]/).some((part) => !source.includes(normalizeQuotation(part))),
  );
}
