import { setImmediate } from 'node:timers/promises';

const NEWLINE = 0x0a;
const TIME_SLICE_MS = 8;
/** Most of a request's work runs later in microtasks, which the time slice does not measure. */
const REQUESTS_PER_SLICE = 16;

export interface LineReader {
  readonly maxBytes: number;
  onLine(line: Buffer): 'request' | undefined;
  /** Receives the start of a line that exceeds `maxBytes`. The rest of the line is skipped. */
  onOverflow(start: readonly Buffer[]): void;
  onSkippedChunk?(chunk: Buffer): void;
  onSkippedLineEnd?(): void;
}

/** Splits `stream` into lines, copying each byte at most once. Yields to the event loop after each time slice. */
export async function readLines(stream: AsyncIterable<Buffer>, reader: LineReader): Promise<void> {
  let parts: Buffer[] = [];
  let size = 0;
  let busyMs = 0;
  let requests = 0;
  const add = (part: Buffer): void => {
    if (size > reader.maxBytes) {
      reader.onSkippedChunk?.(part);
      return;
    }
    size += part.length;
    parts.push(part);
    if (size > reader.maxBytes) reader.onOverflow(parts.splice(0));
  };
  const finishLine = (): void => {
    if (size > reader.maxBytes) reader.onSkippedLineEnd?.();
    const [first] = parts;
    if (first && size > 0 && reader.onLine(parts.length === 1 ? first : Buffer.concat(parts, size)) === 'request')
      requests++;
    parts = [];
    size = 0;
  };

  for await (const chunk of stream) {
    let since = performance.now();
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      finishLine();
      start = end + 1;
      if (requests === REQUESTS_PER_SLICE || busyMs + performance.now() - since > TIME_SLICE_MS) {
        await setImmediate();
        busyMs = requests = 0;
        since = performance.now();
      }
    }
    if (start < chunk.length) add(chunk.subarray(start));
    busyMs += performance.now() - since;
  }
  finishLine();
}
