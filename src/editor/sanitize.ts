import { truncateText } from '../common/text.ts';

/**
 * Makes untrusted text safe for a notification, a progress message, a validation message or a quick
 * pick, where `[x](command:…)` would become a link and `$(x)` an icon.
 */
export function sanitizeUiText(text: string, maxLength = 300): string {
  const line = text
    .slice(0, maxLength * 4)
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .replaceAll(/\p{Bidi_Control}/gu, '')
    .trim();
  return truncateText(line, maxLength).replaceAll(/([\]$])\(/g, '$1\u200a(');
}
