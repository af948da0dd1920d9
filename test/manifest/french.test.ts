import { expect, test } from 'vitest';
import { isLiteral, findMessageArguments, findMessages, readJson, readText } from './messages.ts';

/** What a translation must keep: placeholders, icons, link targets and code. */
const findPlaceholders = (text: string) =>
  (text.match(/\{\d+\}|\$\([\w~-]+\)|\(command:[^)]+\)|`#[^`]+`/g) ?? []).toSorted();

test('every message is a literal, apart from the calls that only pass one on', () => {
  expect(
    findMessageArguments().filter((argument) => !isLiteral(argument) && !/^(\{ )?message,/.test(argument)),
  ).toEqual([]);
});

test('every message has its French, and no French is left over', () => {
  const french: Record<string, string> = readJson('l10n/bundle.l10n.fr.json');
  expect(Object.keys(french).toSorted()).toEqual(findMessages().toSorted());
  for (const [english, text] of Object.entries(french))
    expect(findPlaceholders(text), english).toEqual(findPlaceholders(english));
});

test('every string of the manifest is in both languages', () => {
  const used = new Set([...readText('package.json').matchAll(/"%([\w.]+)%"/g)].map(([, key]) => key!));
  const [english, french] = [readJson('package.nls.json'), readJson('package.nls.fr.json')];
  expect(new Set(Object.keys(english))).toEqual(used);
  expect(new Set(Object.keys(french))).toEqual(used);
  for (const key of used) expect(findPlaceholders(french[key]), key).toEqual(findPlaceholders(english[key]));
});
