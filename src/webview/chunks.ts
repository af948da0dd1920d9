/** Splits `text` losslessly into chunks of at most `length`, preferably at a line or word boundary. */
export function splitIntoChunks(text: string, length: number): string[] {
  const chunks: string[] = [];
  let start = 0;
  while (text.length - start > length) {
    const window = text.slice(start, start + length);
    const breaks = [window.lastIndexOf('\n'), window.lastIndexOf(' ')];
    const last = breaks.find((index) => index >= length / 2) ?? length - (/[\uD800-\uDBFF]$/.test(window) ? 2 : 1);
    chunks.push(window.slice(0, last + 1));
    start += last + 1;
  }
  return [...chunks, text.slice(start)];
}
