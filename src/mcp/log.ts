import { stripVTControlCharacters } from 'node:util';
import { replaceInUrls } from './config/secrets.ts';

export const MASK = '••••';
const MIN_SECRET_LENGTH = 4;
const MAX_LINE_LENGTH = 4000;
const LINES_PER_SECOND = 1000;
const CHARACTERS_PER_SECOND = 200_000;

/** The log of one server instance. It masks secrets, and drops lines that exceed its rate limit. */
export class ServerLog {
  readonly #write: (line: string) => void;
  #secrets: string[] = [];
  #window = { start: 0, lines: 0, characters: 0 };

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  /** Masks `secrets` in later output, including their JSON-escaped and URL-encoded forms and their individual lines. */
  addSecrets(secrets: readonly (string | undefined)[]): void {
    const forms = secrets
      .flatMap((secret) => secret?.split(/\r?\n/) ?? [])
      .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]);
    this.#secrets = [...new Set([...this.#secrets, ...forms])].toSorted((a, b) => b.length - a.length);
  }

  /** Strips terminal escapes, masks secrets and truncates. Masking comes first, so that no partial secret remains. */
  sanitize(text: string): string {
    const reach = MAX_LINE_LENGTH + (this.#secrets[0]?.length ?? 0);
    let masked = stripVTControlCharacters(text.slice(0, 2 * reach));
    for (const secret of this.#secrets) masked = masked.replaceAll(secret, MASK);
    masked = replaceInUrls(masked, () => MASK);
    return masked.length > MAX_LINE_LENGTH ? `${masked.slice(0, MAX_LINE_LENGTH)}…` : masked;
  }

  /** For Precis's own messages, which the rate limit must not drop. */
  writeUnthrottled(text: string): void {
    this.#write(this.sanitize(text));
  }

  append(channel: string, text: string): void {
    const now = performance.now();
    if (now - this.#window.start >= 1000) this.#window = { start: now, lines: 0, characters: 0 };
    if (this.#isRateLimited()) return;
    const line = this.sanitize(text);
    this.#write(`[${channel}] ${line}`);
    this.#window.lines++;
    this.#window.characters += line.length;
    if (this.#isRateLimited())
      this.writeUnthrottled('Log rate limit exceeded: output is dropped for the rest of this second.');
  }

  #isRateLimited(): boolean {
    return this.#window.lines >= LINES_PER_SECOND || this.#window.characters >= CHARACTERS_PER_SECOND;
  }
}
