import path from 'node:path';
import { expect, test } from 'vitest';
import { getQuotedFoldersOutside, getReportFolders } from '../../src/common/reportFolders.ts';

const resolvePath = (file) => path.resolve('/projects', file);
const createSources = (...pairs) => pairs.map(([file, title]) => ({ file: resolvePath(file), title }));

test.each([
  ['one folder, beside another', [['a/docs/x.md', 'docs/x.md']], ['a', 'b'], ['a'], []],
  [
    'one folder, closed',
    [
      ['a/x.md', 'x.md'],
      ['a/docs/y.md', 'docs/y.md'],
    ],
    ['b'],
    [],
    ['a'],
  ],
  ['one folder, with its parent open', [['a/x.md', 'x.md']], ['.'], ['a'], []],
  ['one folder, with a namesake open', [['a/x.md', 'x.md']], ['a 2'], [], ['a']],
  [
    'two folders, one closed',
    [
      ['a/x.md', 'a/x.md'],
      ['b/y.md', 'b/y.md'],
    ],
    ['a', 'c'],
    ['a'],
    ['b'],
  ],
])('a stored report without `folders`: %s', (_, pairs, openFolders, open, closed) => {
  const report = { sources: createSources(...pairs) };
  expect(getReportFolders(report, openFolders.map(resolvePath))).toEqual({
    open: open.map(resolvePath),
    closed: closed.map(resolvePath),
  });
  expect(getQuotedFoldersOutside(report, openFolders.map(resolvePath))).toEqual(closed.map(resolvePath));
});

test('a closed folder that the report does not quote needs no confirmation', () => {
  const report = { folders: ['a', 'b'].map(resolvePath), sources: createSources(['a/x.md', 'a/x.md']) };
  expect(getQuotedFoldersOutside(report, [resolvePath('a')])).toEqual([]);
  expect(getQuotedFoldersOutside(report, [resolvePath('b')])).toEqual([resolvePath('a')]);
});
