/** Localizes a message whose placeholders are `{0}`, `{1}` and so on, as `vscode.l10n.t` does. */
export type Translator = (message: string, ...args: (string | number)[]) => string;

export const formatEnglish: Translator = (message, ...args) =>
  message.replace(/\{(\d+)\}/g, (placeholder, index: string) => String(args[Number(index)] ?? placeholder));

/** Wiki codes such as `simple` or `zh-min-nan`, and the editor's `qps-ploc`, need not be valid locales. */
export function getLocale(language: string): Intl.Locale {
  if (language === 'simple') return new Intl.Locale('en');
  try {
    return new Intl.Locale(language);
  } catch {
    return new Intl.Locale(/^[a-z]{2,3}(?=-)/.exec(language)?.[0] ?? 'en');
  }
}

const costFormats = new Map<string, Intl.NumberFormat>();

/** US dollars to the cent, or to two significant digits below ten cents: `$1.25`, `$0.034`, `$0.00021`. */
export function formatCost(dollars: number, language: string): string {
  const isSmall = dollars > 0 && dollars < 0.0995;
  const key = `${language} ${isSmall}`;
  // Constructing a `NumberFormat` is much slower than using it, and lists show many costs.
  const format =
    costFormats.get(key) ??
    new Intl.NumberFormat(getLocale(language), {
      style: 'currency',
      currency: 'USD',
      currencyDisplay: 'narrowSymbol',
      ...(isSmall && { maximumSignificantDigits: 2 }),
    });
  costFormats.set(key, format);
  return format.format(dollars);
}

/** The `YYYY-MM-DD` part of `isoTime`, which is locale-independent. */
export function formatIsoDate(isoTime: string): string {
  return isoTime.slice(0, 10);
}
