import { describe, expect, test } from 'vitest';
import { parseChunks, parseFile, parseTexts } from './helpers.ts';

const IMAGE = `data:image/png;base64,${'iVBORw0KGgo'.repeat(200)}`;

describe('a code example', () => {
  const code = `{\n${Array.from({ length: 60 }, (_, index) => `  "option${index}": true,`).join('\n')}\n}`;
  const indented = code.replaceAll(/^/gm, '   ');

  test.each([
    ['a.md', `Configure it so:\n\n\`\`\`json\n${code}\n\`\`\``],
    ['a.mdx', `Configure it so:\n\n<Tabs>\n  <Tab>\n\n\`\`\`json title="a"\n${code}\n\`\`\`\n\n  </Tab>\n</Tabs>`],
    ['a.rst', `Configure it so:\n\n.. code-block:: json\n   :linenos:\n\n${indented}`],
    ['a.adoc', `Configure it so:\n\n[source,json]\n----\n${code}\n----`],
  ])('in %s is one passage with its introduction and its fence', async (fileName, source) => {
    expect(await parseChunks(fileName, source)).toMatchObject([
      { text: `Configure it so:\n\`\`\`json\n${code}\n\`\`\``, line: 1 },
    ]);
  });

  test('takes only the last sentence of a long paragraph', async () => {
    const { blocks } = await parseFile('a.md', `${'This is background.\n'.repeat(30)}Run this:\n\n    make`);
    expect(blocks.at(-1)).toMatchObject({ text: 'Run this:\n```\nmake\n```', line: 31 });
    expect(blocks[0]?.text).toMatch(/background\.$/);
  });

  test('over the size limit is split between objects, each part with a fence and the introduction', async () => {
    const chunks = await parseChunks('a.md', `Use these:\n\`\`\`json\n${Array(10).fill(code).join('\n')}\n\`\`\``);
    expect(chunks.length).toBeGreaterThan(1);
    for (const { text } of chunks) expect(text).toMatch(/^Use these:\n```json\n\{\n[^]*\n\}\n```$/);
  });
});

test.each([
  ['a.md', 'A **bold**, _slanted_ [link](https://a.example/b_(c)) and `a*b*c`.', ['A bold, slanted link and a*b*c.']],
  [
    'a.md',
    '**Bold with *emphasis* and `code`**, \\*escaped\\* &amp; R&D',
    ['Bold with emphasis and code, *escaped* & R&D'],
  ],
  [
    'a.md',
    '2*3*4, __init__, a_b_c, List<String>, x[i][j], $a*b*c$',
    ['2*3*4, __init__, a_b_c, List<String>, x[i][j], $a*b*c$'],
  ],
  ['a.md', '10<sup>6</sup>, ~~5~~ and <del>6</del><!-- hidden -->', ['10^6, ~~5~~ and ~~6~~']],
  ['a.md', `![Sales chart](${IMAGE}) <img src="${IMAGE}">\n\n[logo]: ${IMAGE}`, ['Sales chart']],
  ['a.md', '<div align="center"><b>Fast</b><script>x()</script></div>\n\n<!-- draft -->', ['Fast']],
  ['a.md', '<table><tr><th>Plan<th>Fee<tr><td>Pro<td>5</table>', ['Plan: Pro | Fee: 5']],
  ['a.md', '- ```sh\n  make\n  ```\n\nAfter.', ['```sh\nmake\n```', 'After.']],
  ['a.md', '| Plan | Fee |\n|---|---|', ['Plan | Fee']],
  ['a.md', '| Plan | Fee |\n|---|---|\n| **Pro** | 5 \\| 6 |', ['Plan: Pro | Fee: 5 | 6']],
  ['a.md', '3. Third\n   - Nested\n\n> Quoted', ['3. Third', '- Nested', 'Quoted']],
  ['a.md', 'Text.\n\n[^1]: Ibid.', ['Text.', '[^1]: Ibid.']],
  ['a.md', '!!! warning\n\n    Back **up** first.\n\n:::tip\nSave.\n:::', ['warning', 'Back up first.', 'tip\nSave.']],
  ['a.md', '# Plan\n## Buy milk\n## Call Ann', ['Buy milk', 'Call Ann']],
  [
    'a.mdx',
    'import X from "x";\n\n<Note type="a" on={() => go({ a: 1 })}>\n    Back **up**.\n</Note>\n\n{/* no */}',
    ['Back up.'],
  ],
  ['a.mdx', '<Card title="Limits" href="/a" />', ['Limits']],
  [
    'a.rst',
    'Call :func:`~os.open` with ``x``, see `docs <https://a.example>`_ and **PEP**.',
    ['Call os.open with x, see docs and PEP.'],
  ],
  [
    'a.rst',
    '.. _label:\n\n.. toctree::\n   :maxdepth: 2\n\n   intro\n\n.. a comment\n   continued\n\nText.',
    ['Text.'],
  ],
  [
    'a.rst',
    '.. deprecated:: 3.2\n   Use *b*.\n\n.. note::\n\n   Back up.',
    ['deprecated: 3.2\nUse b.', 'note:', 'Back up.'],
  ],
  ['a.rst', 'Run::\n\n  make *all*\n\nDone.', ['Run:\n```\nmake *all*\n```', 'Done.']],
  ['a.rst', '====  ===\nPlan  Fee\n====  ===\nPro   5\n====  ===', ['Plan: Pro | Fee: 5']],
  ['a.rst', '+------+-----+\n| Plan | Fee |\n+======+=====+\n| Pro  | 5   |\n+------+-----+', ['Plan: Pro | Fee: 5']],
  [
    'a.rst',
    '.. list-table::\n   :header-rows: 1\n\n   * - Plan\n     - Fee\n   * - Pro\n     - 5',
    ['Plan: Pro | Fee: 5'],
  ],
  [
    'a.adoc',
    ':v: 2.1\n\n// no\nUse *{v}* from https://a.example[the site], 10^6^.\n\nimage::a.png[]',
    ['Use 2.1 from the site, 10^6.'],
  ],
  ['a.adoc', '[cols="1,1"]\n|===\n|Plan\n|Fee\n\n|Pro\n|5\n|===\n\n////\nno\n////', ['Plan: Pro | Fee: 5']],
  ['a.txt', 'A *starred* <b>line</b>\nwraps.\n\n- One\n- Two', ['A *starred* <b>line</b>\nwraps.', '- One', '- Two']],
])('%s: %j', async (fileName, source, expected) => {
  expect(await parseTexts(fileName, source)).toEqual(expected);
  expect(await parseTexts(fileName, `\ufeff${source.replaceAll('\n', '\r\n')}`)).toEqual(expected);
});

test.each([
  ['a.md', '---\nauthor: Ann\n---\n# Lease\n## **Notice**\nText.'],
  ['a.rst', '=====\nLease\n=====\nNotice\n======\nText.'],
  ['a.adoc', '= Lease\n\n[[notice]]\n== Notice\n\nText.'],
  ['a.txt', 'Lease\n=====\n\nNotice\n------\nText.'],
])('%s has a title, sections and lines', async (fileName, source) => {
  const { title, blocks } = await parseFile(fileName, source);
  expect(title).toBe('Lease');
  expect(blocks.at(-1)).toMatchObject({ text: 'Text.', section: ['Lease', 'Notice'], line: 6 });
});

test.each([
  ['commas', 'Item,Fee\nTea,"1,5"\n', 2],
  ['semicolons and decimal commas', 'Item;Fee\r\nTea;1,5\r\n', 2],
  ['tabs', 'Item\tFee\nTea\t1,5', 2],
  ['a declared delimiter', 'sep=;\nItem;Fee\nTea;1,5', 3],
  ['a title and empty rows', 'Prices,\n,\n\nItem,Fee\n"a\nb",2\n Tea ,"1,5"\n,\n', 7],
])('CSV with %s', async (_name, source, line) => {
  expect((await parseFile('a.csv', source)).blocks.at(-1)).toMatchObject({ text: 'Item: Tea | Fee: 1,5', line });
});

test('CSV without a header keeps its first record, and an unclosed quote is named', async () => {
  expect(await parseTexts('a.csv', 'Tea,1.5\nMilk,2')).toEqual(['Tea | 1.5', 'Milk | 2']);
  await expect(parseFile('a.csv', 'a,b\n"1,2\n3,4')).rejects.toThrow('a quoted field is not closed');
});
