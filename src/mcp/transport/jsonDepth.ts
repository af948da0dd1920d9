import { MAX_NESTING } from '../limits.ts';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NEWLINE = 0x0a;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** Tracks JSON nesting depth before parsing, because parsing deeply nested JSON is what exhausts memory. */
export class JsonDepthScanner {
  #depth = 0;
  #inString = false;
  #skip = 0;

  /** Scans the next chunk. Returns true if the depth exceeds `MAX_NESTING`. */
  exceedsMaxDepth(bytes: Uint8Array): boolean {
    let depth = this.#depth;
    let inString = this.#inString;
    let index = this.#skip;
    for (; index < bytes.length; index++) {
      const byte = bytes[index];
      if (inString) {
        if (byte === BACKSLASH) index++;
        // No JSON string holds a line break, but a comment in an event stream may hold one quote.
        else if (byte === QUOTE || byte === NEWLINE) inString = false;
      } else if (byte === QUOTE) inString = true;
      else if (byte === CLOSE_BRACKET || byte === CLOSE_BRACE) depth--;
      else if ((byte === OPEN_BRACKET || byte === OPEN_BRACE) && ++depth > MAX_NESTING) return true;
    }
    this.#depth = depth;
    this.#inString = inString;
    this.#skip = index - bytes.length;
    return false;
  }
}
