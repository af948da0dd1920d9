import { createScanner, type Node, type ParseError, parseTree } from 'jsonc-parser';
import type { JsonObject } from '../../common/json.ts';
import { JSONC_OPTIONS, getMembers } from './parse.ts';

/** The value node of the dotted `settingId`. The editor accepts `"a.b": 1` and `"a": {"b": 1}`, and the last one wins. */
export function findSettingNode(parent: Node | undefined, settingId: string): Node | undefined {
  return getMembers(parent)
    .map(({ key, value }) => {
      if (key === settingId) return value;
      return settingId.startsWith(`${key}.`) ? findSettingNode(value, settingId.slice(key.length + 1)) : undefined;
    })
    .findLast((node) => node !== undefined);
}

/**
 * Returns the settings file `text` with `entries` set in the object `settingId`; an `undefined` value removes its
 * entry. Returns undefined if `text` has a syntax error or the setting is not an object. All other text is kept:
 * the parser's own `modify` reformats adjacent entries, and moves or deletes their comments.
 */
export function editSettingEntries(text: string, settingId: string, entries: JsonObject): string | undefined {
  let editedText: string | undefined = text;
  for (const [name, value] of Object.entries(entries)) {
    if (editedText !== undefined) editedText = editEntry(editedText, settingId, name, value);
  }
  return editedText;
}

function editEntry(text: string, settingId: string, name: string, value: unknown): string | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, JSONC_OPTIONS);
  if (errors.length > 0) return undefined;
  if (!root) return editEntry(`${text}${text.trim() ? getLineEnding(text) : ''}{}`, settingId, name, value);
  const setting = findSettingNode(root, settingId);
  if ((setting ?? root).type !== 'object') return undefined;
  if (!setting) return value === undefined ? text : appendProperty(text, root, settingId, { [name]: value });
  const member = getMembers(setting).findLast(({ key }) => key === name);
  if (!member?.value) return value === undefined ? text : appendProperty(text, setting, name, value);
  // The recursion removes earlier duplicates of `name`.
  if (value === undefined) return editEntry(removeProperty(text, member.whole), settingId, name, value);
  return text.slice(0, member.value.offset) + JSON.stringify(value) + text.slice(getEndOffset(member.value));
}

function appendProperty(text: string, object: Node, key: string, value: unknown): string {
  const lineEnding = getLineEnding(text);
  const indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '    ';
  const outerIndent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', object.offset) + 1))?.[0] ?? '';
  const property = `\n${JSON.stringify(key)}: ${JSON.stringify(value, undefined, indentUnit)}`;
  const braceOffset = getEndOffset(object) - 1;
  let head = text.slice(0, braceOffset).trimEnd();
  const gap = text.slice(head.length, braceOffset);
  const last = object.children?.at(-1);
  if (last && findCommaAfter(text, last) === undefined) {
    head = `${head.slice(0, getEndOffset(last))},${head.slice(getEndOffset(last))}`;
  }
  return [
    head,
    property.replaceAll('\n', lineEnding + outerIndent + indentUnit),
    gap.includes('\n') ? gap : lineEnding + outerIndent,
    text.slice(braceOffset),
  ].join('');
}

function removeProperty(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const commaOffset = findCommaAfter(text, property) ?? (previous && findCommaAfter(text, previous));
  const sliceWithoutComma = (start: number, end: number): string =>
    commaOffset !== undefined && commaOffset >= start && commaOffset < end
      ? text.slice(start, commaOffset) + text.slice(commaOffset + 1, end)
      : text.slice(start, end);
  const head = sliceWithoutComma(0, property.offset);
  const tail = sliceWithoutComma(getEndOffset(property), text.length);
  const isAloneOnLine = /^[ \t]*\r?\n/.test(tail);
  return (isAloneOnLine ? head.replace(/\r?\n[ \t]*$/, '') : head) + tail;
}

/** The offset of the comma that follows `node`, past any comments. */
function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function getEndOffset({ offset, length }: Node): number {
  return offset + length;
}

function getLineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
