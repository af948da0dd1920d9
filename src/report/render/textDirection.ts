const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;
const SAMPLE_LENGTH = 400;

/** Uses the share of RTL letters. `dir="auto"` uses the first letter, which in Arabic is often in a Latin name. */
export function detectTextDirection(text: string): 'ltr' | 'rtl' {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const rightToLeft = sample.match(RIGHT_TO_LEFT)?.length ?? 0;
  return rightToLeft > 0 && rightToLeft * 3 > (sample.match(/\p{L}/gu)?.length ?? 0) ? 'rtl' : 'ltr';
}
