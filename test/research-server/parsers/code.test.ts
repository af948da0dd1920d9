import { expect, test } from 'vitest';
import { getErrorCode, parseChunks, parseFile } from './helpers.ts';

test.each([
  ['py', '_get_chunk', '# Reads.\n@cache\ndef _get_chunk(\n    a,\n):\n    s = """\nraw\n"""\n\n    return s'],
  ['ts', 'load', '/**\n * Reads.\n */\nexport async function load<T>(a: T) {\n  return `\nraw\n`;\n}'],
  ['ts', 'load', '// Reads.\nexport const load = async (a: string): Promise<void> => {\n  run(a);\n};'],
  ['js', 'exports.load', 'exports.load = function (a) {\n  run(a);\n};'],
  ['go', 'Store.Load', '// Load reads.\nfunc (s *Store) Load(a int) error {\n\treturn nil\n}'],
  ['rs', 'load', '/// Reads.\n#[inline]\npub(crate) fn load<T>(a: T)\nwhere\n    T: Copy,\n{\n    run(a)\n}'],
  ['rs', 'Store', 'impl<T> Display for Store<T> {\n    fn fmt() {}\n}'],
  [
    'c',
    'load',
    '/* Reads\nthe file. */\nstatic int\nload(char *a)\n{\n#ifdef X\n\trun(a);\n#endif\nout:\n\treturn 0;\n}',
  ],
  ['c', 'create', 'struct store *create(void) {\n  return 0;\n}'],
  ['cpp', 'Store::load', 'template <class T>\nstd::vector<T> Store::load(int a) const {\n  return {};\n}'],
  ['java', 'load', '@Override\npublic List<String> load(int a) throws IOException {\n  return null;\n}'],
  ['cs', 'Load', '[Test]\npublic async Task Load()\n{\n    Run();\n}'],
  ['kt', 'load', 'suspend fun load(a: Int) {\n  run(a)\n}'],
  ['swift', 'load', '@MainActor func load() {\n  run()\n}'],
  ['rb', 'valid?', '# Checks.\ndef self.valid?(a)\n  run a\nrescue\n  false\nend'],
  ['php', 'load', 'function load($a) {\n  run($a);\n}'],
  ['sh', 'load', 'load() {\n  run\n}'],
  ['lua', 'M.load', '-- Reads.\nfunction M.load(a)\n  run(a)\nend'],
  ['sql', 'users', 'CREATE TABLE IF NOT EXISTS users (\n  id int\n);'],
])('a .%s definition of %s is whole, at its line', async (extension, name, definition) => {
  const chunks = await parseChunks(`a.${extension}`, `setup(1);\n\n${definition}\n\nfinish(2);\n`);
  expect(chunks).toMatchObject([
    { text: 'setup(1);', section: [] },
    { text: definition, section: [name], line: 3 },
    { text: 'finish(2);', section: [] },
  ]);
});

const createMethod = (name: string, lineCount: number) =>
  `    def ${name}(self):\n${'        total = total + compute(value)\n'.repeat(lineCount)}`;

test('a large class is cut at its methods, which stay whole', async () => {
  const chunks = await parseChunks('a.py', `class Reader:\n${createMethod('read', 60)}\n${createMethod('close', 1)}`);
  expect(chunks.map(({ section, line }) => [section.join('.'), line])).toEqual([
    ['Reader', 1],
    ['Reader.read', 2],
    ['Reader.close', 64],
  ]);
});

test('a function over the size limit keeps its name and every line', async () => {
  const source = createMethod('read', 500);
  const chunks = await parseChunks('a.py', source);
  expect(chunks.length).toBeGreaterThan(4);
  expect(new Set(chunks.map(({ section }) => section.join('.')))).toEqual(new Set(['read']));
  expect(chunks.map(({ text }) => text).join('\n')).toBe(source.trimEnd());
});

test('a notebook has cell numbers, text output and no images', async () => {
  const outputs = [
    { text: ['\u001b[1maccuracy 0.93\n'] },
    { data: { 'image/png': 'iVBOR', 'text/plain': '<Figure size 6x4>' } },
  ];
  const cells = [
    { cell_type: 'markdown', source: ['# Training\n', 'We **fit** it.'] },
    { cell_type: 'code', source: [] },
    { cell_type: 'code', source: 'def fit():\n    pass', outputs },
  ];
  expect(await parseChunks('a.ipynb', JSON.stringify({ cells }))).toMatchObject([
    { text: 'We fit it.', cell: 1, section: ['Training'] },
    { text: 'def fit():\n    pass', cell: 3, section: ['Training', 'fit'] },
    { text: 'Output:\naccuracy 0.93', cell: 3 },
  ]);
  expect(await getErrorCode(parseFile('a.ipynb', '{"cells": [\n<<<<<<< HEAD'))).toBe('damaged');
});
