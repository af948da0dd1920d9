export interface Definition {
  readonly name: string;
  /** A class, a module or the like, whose members are definitions too. */
  readonly isContainer: boolean;
}

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const MODIFIERS = String.raw`(?:(?:@\w+(?:\([^()]*\))?|export|default|declare|public|private|protected|internal|fileprivate|static|final|abstract|sealed|open|partial|data|case|inline|async|unsafe|const(?= fn| enum)|extern(?: "C")?|override|suspend|local|readonly|typedef|mutating|enum(?= class)|pub(?:\([\w ]+\))?) +){0,6}`;
const CONTAINER = new RegExp(
  String.raw`^${MODIFIERS}(?:class|interface|struct|enum|union|trait|impl|object|record|module|mod|namespace|protocol|extension|defmodule|contract|service|message)(?:<[^{]*?>)? +(?:[\w:<>', ]+ for )?(${NAME}(?:(?:\.|::)${NAME})*)(?! +\**\w+ *[(=;[])\b`,
  'u',
);
const KEYWORD_DEFINITION = new RegExp(
  String.raw`^${MODIFIERS}(?:function\*?|def|defp|defmacro|fn|fun|func|sub|proc|type|macro_rules!|\(defn-?|# *define(?= \w+\()|create(?: or replace)? (?:table|view|function|procedure|index|trigger)(?: if not exists)?) +(?:\((?:\w+ )?\*?(\w+)[^)]*\) *|<[^>]*> *)?(?:self\.)?["\x60]?(${NAME}(?:[.:-]${NAME})*[?!]?)`,
  'iu',
);
const FUNCTION_VALUE = new RegExp(
  String.raw`^${MODIFIERS}(?:(?:const|let|var|val) +)?(#?${NAME}(?:\.${NAME})*) *(?::[^=]{0,100})?(?:=|:|<-) *(?:async *)?(?:function\b|class\b|(?:<[^>]*>)?\([^()]*(?:\)(?::[^=]*)? *=>|$)|\w+ *=>)`,
  'u',
);
const VARIABLE = new RegExp(String.raw`^${MODIFIERS}(?:const|let|var|val) +(${NAME})|^([A-Z][A-Z\d_]+) *[:=]`, 'u');
/** A C-style signature: optional types and modifiers, then a name and its parameters. */
const SIGNATURE = new RegExp(
  String.raw`^(?:[\w<>[\],.?:*&@ ]*[ *&])?([#~]?${NAME}(?:::~?${NAME})*) ?(?:<[^()]*>)?\(`,
  'u',
);
const STATEMENT =
  /^(?:if|else|elif|for|foreach|while|do|switch|match|when|catch|try|return|throw|new|await|yield|with|using|lock|assert|import|from|case|go|defer|synchronized)\b/;
const BODY_START = /\)[^(){};=]{0,200}\{/;
const MAX_HEADER_CHARACTERS = 200;

/** The offset of the parenthesis that closes the first one in `text`, or -1. */
function findClosingParenthesis(text: string): number {
  let depth = 0;
  for (let offset = text.indexOf('('); offset >= 0 && offset < text.length; offset++) {
    if (text[offset] === '(') depth++;
    else if (text[offset] === ')' && --depth === 0) return offset;
  }
  return -1;
}

/** The definition that the statement at `lines[start..end)` declares, if any. */
export function findDefinition(lines: readonly string[], start: number, end: number): Definition | undefined {
  const header = (lines[start] ?? '').trimStart().slice(0, MAX_HEADER_CHARACTERS);
  const container = CONTAINER.exec(header)?.[1];
  if (container) return { name: container, isContainer: true };
  if (STATEMENT.test(header)) return undefined;
  const [, receiver, declared] = KEYWORD_DEFINITION.exec(header) ?? [];
  if (declared) return { name: receiver ? `${receiver}.${declared}` : declared, isContainer: false };
  const assigned = FUNCTION_VALUE.exec(header)?.[1];
  if (assigned) return { name: assigned, isContainer: false };
  const variable = end - start > 2 && VARIABLE.exec(header);
  if (variable) return { name: variable[1] ?? variable[2] ?? '', isContainer: true };
  const name = header.includes('(') && SIGNATURE.exec(header)?.[1];
  if (!name) return undefined;
  // Unlike a call, a signature is followed by a body.
  const signature = lines.slice(start, Math.min(end, start + 20)).join(' ');
  const closingOffset = findClosingParenthesis(signature);
  const hasBody = closingOffset > 0 && signature.slice(closingOffset, closingOffset + 203).search(BODY_START) === 0;
  return hasBody ? { name, isContainer: false } : undefined;
}
