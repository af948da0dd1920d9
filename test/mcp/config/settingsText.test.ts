import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonc } from '../../../src/mcp/config/parse.ts';
import { editSettingEntries } from '../../../src/mcp/config/settingsText.ts';

const edit = (text: string, entries: Record<string, unknown>) => editSettingEntries(text, 'precis.servers', entries);

test.for(['\n', '\r\n'])('an added entry follows the indentation and the line ending %j', (lineEnding) => {
  const join = (...lines: string[]) => ['{', '\t"precis.servers": {', ...lines, '\t}', '}'].join(lineEnding);
  expect(edit(join('\t\t"a":{"args":[3.10]} // note'), { b: { command: 'x' } })).toBe(
    join('\t\t"a":{"args":[3.10]}, // note', '\t\t"b": {', '\t\t\t"command": "x"', '\t\t}'),
  );
});

test('a removed entry leaves no blank line, and keeps adjacent comments', () => {
  const text = '{"precis.servers": {\n  "a": 1, // about a\n  // about b\n  "b": 2\n}}';
  expect(edit(text, { b: undefined })).toBe('{"precis.servers": {\n  "a": 1 // about a\n  // about b\n}}');
});

test.for([
  ['', { 'precis.servers': { b: 2 } }],
  ['// only a comment', { 'precis.servers': { b: 2 } }],
  ['{"other": 1,}', { other: 1, 'precis.servers': { b: 2 } }],
  ['{"precis": {"servers": {"a": 1}}}', { precis: { servers: { a: 1, b: 2 } } }],
  ['{"precis.servers": {"old": 0}, "precis.servers": {"a": 1}}', { 'precis.servers': { a: 1, b: 2 } }],
] as const)('an entry added to %j takes effect', ([text, expected]) => {
  expect(parseJsonc(edit(text, { b: 2 })!)).toEqual(expected);
});

test.for(['{"a": 1 "b": 2}', '{"precis.servers": []}', '[]'])('%s is not edited', (text) => {
  expect(edit(text, { b: 2 })).toBeUndefined();
});

test('any edit keeps every comment, and the text of every other entry', async () => {
  const separator = fc.constantFrom('', ' ', '\n  ', ' /* ,} note */ ', ' // "note", }\n', '\r\n\t// note\r\n');
  const name = fc.constantFrom('a', 'b.c', 'd"e', 'f');
  const members = fc.array(fc.tuple(name, separator, separator), { maxLength: 5 });
  const formatMember = (key: string) => `${JSON.stringify(key)} :3.10`;
  const newValue = fc.constantFrom(undefined, 'new');
  await fc.assert(
    fc.property(members, separator, fc.boolean(), name, newValue, (list, end, hasTrailingComma, target, value) => {
      const body = list.map(([key, before, after]) => before + formatMember(key) + after).join(',');
      const text = `{"precis.servers": {${body}${hasTrailingComma && body ? ',' : ''}${end}}}`;
      const editedText = edit(text, { [target]: value })!;
      const otherKeys = list.map(([key]) => key).filter((key) => key !== target);
      const expected = { ...Object.fromEntries(otherKeys.map((key) => [key, '3.10'])), [target]: value };
      expect(parseJsonc(editedText)).toEqual({ 'precis.servers': expected });
      expect(editedText.split('note')).toHaveLength(text.split('note').length);
      for (const key of otherKeys) expect(editedText).toContain(formatMember(key));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
