import { toWikiLanguage } from '../../common/wikiLanguage.ts';
import { ResearchError } from '../errors.ts';

/** @throws `badLanguage` unless `language` has only letters and hyphens: it becomes part of a hostname. */
export function validateLanguage(language: string): string {
  const code = toWikiLanguage(language);
  if (code.length > 20 || !/^[a-z]+(?:-[a-z]+)*$/.test(code)) {
    throw new ResearchError({ code: 'badLanguage', language: language.slice(0, 40) });
  }
  return code;
}

/** The English name of `language`, for a prompt. */
export function getLanguageName(language: string, script?: string): string {
  if (script)
    return `${getLanguageName(language)} (${new Intl.DisplayNames('en', { type: 'script' }).of(script)} script)`;
  const isBaseLanguage = /^[a-z]{2,3}$/.test(language);
  const name = isBaseLanguage && new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(language);
  return name || `the language whose Wikipedia code is "${language}"`;
}
