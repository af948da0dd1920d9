import { expect, test } from 'vitest';
import { readJson, readText } from './messages.ts';

const { contributes, homepage } = readJson('package.json');
const english = readJson('package.nls.json');

function getTableRows(heading: string) {
  const part = readText('docs/settings.md')
    .split(/^## /m)
    .find((text) => text.startsWith(heading));
  return (part?.match(/^\| `precis\..*$/gm) ?? []).map((row) =>
    row
      .split('|')
      .slice(1)
      .map((cell) => cell.trim().replaceAll('`', '')),
  );
}

test('the reference lists every setting with its default and who can set it', () => {
  const declared = Object.entries<any>(contributes.configuration.properties).map(([name, setting]) => [
    name,
    JSON.stringify(setting.default),
    name === 'precis.research.language' ? 'user, workspace' : 'user',
  ]);
  expect(getTableRows('Settings').map((row) => row.slice(0, 3))).toEqual(declared);
});

test('the reference lists every command with its title, those of the palette apart', () => {
  const hidden = new Set(contributes.menus.commandPalette.map(({ command }: any) => command));
  const declared = (isHidden: boolean) =>
    contributes.commands
      .filter(({ command }: any) => hidden.has(command) === isHidden)
      .map(({ command, title }: any) => [command, english[title.slice(1, -1)]]);
  expect(getTableRows('Commands in the palette').map((row) => row.slice(0, 2))).toEqual(declared(false));
  expect(getTableRows('Commands on items').map((row) => row.slice(0, 2))).toEqual(declared(true));
});

test('the default contact for wikis is the homepage', () => {
  expect(contributes.configuration.properties['precis.wikipedia.contact'].default).toBe(homepage);
});

test('every setting has the scope that a remote window reads from both User and Remote settings', () => {
  const scopes = Object.values<any>(contributes.configuration.properties).map(({ scope }) => scope);
  expect(new Set(scopes)).toEqual(new Set(['window']));
});
