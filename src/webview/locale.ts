import * as l10n from '@vscode/l10n';
import { getLocale, type Translator } from '../report/format.ts';

/** For the labels that pages share with the exports. */
export const translate: Translator = (message, ...args) => l10n.t({ message, args, comment: [] });

export function getEditorLanguage(): string {
  return getLocale(document.documentElement.lang).baseName;
}
