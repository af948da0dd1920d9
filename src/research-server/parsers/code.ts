import { truncateLabel } from '../retrieval/document.ts';
import { BlockBuilder, type BlockLocation, type ParsedDocument } from './blockBuilder.ts';
import { findDefinition } from './codeDefinitions.ts';
import { MAX_ATOMIC_CHARACTERS } from './limits.ts';
import { getIndent, splitLines } from './lines.ts';

// Statements are delimited by indentation, which formatted code has in every language. A grammar for each language
// would be larger than the whole extension.

/** A comment, a decorator, an attribute, or a C return type on its own line: part of the statement below it. */
const PREFIX =
  /^(?:\/[/*]|\*|#(?!include|define|if|else|endif|pragma|\w+\()|--|;;|@(?!\w+ \w.*[({]$)|\[[A-Z].*\]$|template ?<.*>$|(?:static|extern|inline|struct|unsigned|const|void|int|char)\b[\w *]*$)/;
/** A closing bracket, a brace on its own line or a later clause: part of the statement above it. */
const CONTINUATION =
  /^(?:[)\]}>{]|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|fi|done|esac|where|begin)\b(?! ?[=.]))/i;
/** Preprocessor lines and labels are not indented, even inside a body. */
const UNINDENTED_C_LINE = /^(?:# *(?:if|el|endif|define|undef|pragma)|\w+:$)/;
const C_FAMILY = /^(?:c|h|cc|cpp|cxx|hh|hpp|hxx|cu|m|mm|cs|go|swift)$/;
const TEMPLATE_LANGUAGES = /^(?:[cm]?[jt]sx?|go|vue|svelte|astro)$/;
/** A larger class is split into its members. */
const MAX_CONTAINER_CHARACTERS = 1200;
/** Adjacent statements that define nothing are grouped up to this size. */
const MAX_GROUP_CHARACTERS = 600;
const MAX_DEPTH = 8;
const MAX_STRING_LINES = 300;

/** The indentation of each line, or -1 for a line that cannot begin a statement. */
function getStatementIndents(lines: readonly string[], extension: string): Int32Array {
  const indents = Int32Array.from(lines, getIndent);
  const quotes = TEMPLATE_LANGUAGES.test(extension) ? ['`'] : ['"""', "'''"];
  const isCFamily = C_FAMILY.test(extension);
  const hasOpenQuote = (line: string, quote: string): boolean =>
    line.includes(quote) && line.replaceAll(/\\.|'`+'|"`+"/g, '').split(quote).length % 2 === 0;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const indent = indents[index] ?? -1;
    if (indent < 0) continue;
    if (isCFamily && indent === 0 && UNINDENTED_C_LINE.test(line)) {
      if (/^\s/.test(lines[index + 1] ?? '') || /^\s/.test(lines[index - 1] ?? '')) indents[index] = -1;
      continue;
    }
    const isComment = line.startsWith('/*', indent) && !line.includes('*/');
    const quote = isComment ? undefined : quotes.find((each) => hasOpenQuote(line, each));
    if (!isComment && (!quote || /^\s*(?:\/\/|#|\*)/.test(line))) continue;
    const length =
      1 +
      lines
        .slice(index + 1, index + MAX_STRING_LINES)
        .findIndex((each) => (quote ? hasOpenQuote(each, quote) : each.includes('*/')));
    indents.fill(-1, index + 1, index + length + 1);
    index += length;
  }
  return indents;
}

interface Statement {
  /** The first line, which may be a comment. */
  readonly start: number;
  /** The first line that is not a prefix, or -1. */
  header: number;
  end: number;
}

class CodeSplitter {
  readonly #lines: string[];
  readonly #indents: Int32Array;
  /** The character offset of each line. */
  readonly #offsets = [0];
  readonly #builder: BlockBuilder;
  readonly #locate: (line: number) => BlockLocation;

  constructor(builder: BlockBuilder, text: string, extension: string, locate: (line: number) => BlockLocation) {
    this.#lines = splitLines(text);
    this.#indents = getStatementIndents(this.#lines, extension);
    this.#builder = builder;
    this.#locate = locate;
    let offset = 0;
    for (const line of this.#lines) this.#offsets.push((offset += line.length + 1));
  }

  /** Adds lines `start` to `end`. Those before `bodyStart` are the header of the enclosing statement. */
  addRange(section: string[], depth = 0, start = 0, bodyStart = 0, end = this.#lines.length): void {
    let groupStart = start;
    for (const statement of this.#findStatements(bodyStart, end)) {
      const definition =
        statement.header < 0 ? undefined : findDefinition(this.#lines, statement.header, statement.end);
      if (!definition && this.#getLength(groupStart, statement.end) <= MAX_GROUP_CHARACTERS) continue;
      // A docstring stays with the header of its class.
      const followsHeader =
        groupStart < bodyStart && this.#getLength(groupStart, statement.end) <= MAX_ATOMIC_CHARACTERS;
      if (!definition && followsHeader) {
        this.#addLines(groupStart, statement.end, section);
        groupStart = statement.end;
        continue;
      }
      this.#addLines(groupStart, statement.start, section);
      groupStart = statement.start;
      const length = this.#getLength(statement.start, statement.end);
      if (!definition && length <= MAX_GROUP_CHARACTERS) continue;
      const inner = definition ? [...section, truncateLabel(definition.name)] : section;
      const maxLength = definition && !definition.isContainer ? MAX_ATOMIC_CHARACTERS : MAX_CONTAINER_CHARACTERS;
      if (length > maxLength && statement.header >= 0 && depth < MAX_DEPTH && this.#shouldSplit(statement, length))
        this.addRange(inner, depth + 1, statement.start, statement.header + 1, statement.end);
      else this.#addLines(statement.start, statement.end, inner);
      groupStart = statement.end;
    }
    this.#addLines(groupStart, end, section);
  }

  /** A statement that fits in one block is split only if it has a member, unlike a long enum or a table of constants. */
  #shouldSplit({ header, end }: Statement, length: number): boolean {
    if (length > MAX_ATOMIC_CHARACTERS) return true;
    return this.#findStatements(header + 1, end).some(
      (each) => each.header >= 0 && findDefinition(this.#lines, each.header, each.end),
    );
  }

  #getLength(start: number, end: number): number {
    return (this.#offsets[end] ?? 0) - (this.#offsets[start] ?? 0);
  }

  #findStatements(start: number, end: number): Statement[] {
    const statements: Statement[] = [];
    let current: Statement | undefined;
    let baseIndent = Infinity;
    for (let index = start; index < end; index++) {
      const indent = this.#indents[index] ?? -1;
      if (indent < 0 || indent > baseIndent) continue;
      const text = (this.#lines[index] ?? '').slice(indent, indent + 200).trimEnd();
      // An access specifier is indented less than the members that follow it.
      if (CONTINUATION.test(text) || /^(?:public|private|protected):$/.test(text)) continue;
      baseIndent = indent;
      const followsPrefix = current && current.header < 0 && getIndent(this.#lines[index - 1] ?? '') >= 0;
      if (!current || !followsPrefix) {
        if (current) current.end = index;
        statements.push((current = { start: index, header: -1, end }));
      }
      if (!PREFIX.test(text)) current.header = index;
    }
    return statements;
  }

  #addLines(start: number, end: number, section: string[]): void {
    let first = start;
    while (first < end && getIndent(this.#lines[first] ?? '') < 0) first++;
    if (first === end) return;
    const text = this.#lines.slice(first, end).join('\n').trimEnd();
    const isAtomic = text.length <= MAX_ATOMIC_CHARACTERS;
    this.#builder.addBlock({ kind: 'code', text, section, isAtomic, ...this.#locate(first + 1) });
  }
}

/** Adds source code, cut at its definitions. `locate` maps a line number to a block's location. */
export function addCode(
  builder: BlockBuilder,
  text: string,
  extension: string,
  locate: (line: number) => BlockLocation,
): void {
  new CodeSplitter(builder, text, extension, locate).addRange(builder.section);
}

export function parseCode(text: string, extension: string): ParsedDocument {
  const builder = new BlockBuilder();
  addCode(builder, text, extension, (line) => ({ line }));
  return builder.build();
}
