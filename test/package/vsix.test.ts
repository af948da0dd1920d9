import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { readZip } from '@vscode/vsce/out/zip.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { obtainVsix } from '../support/editor/vsix.ts';
import { findHeavyLibraries } from './contents.ts';

let folder: string;
let vsix: string;
/** By lower-case path inside the extension. */
let files: Map<string, string>;

beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), 'precis-package-'));
  vsix = await obtainVsix(folder);
  const entries = await readZip(vsix, (name) => name.startsWith('extension/'));
  files = new Map([...entries].map(([name, bytes]) => [name.slice('extension/'.length), bytes.toString()]));
});

afterAll(() => rm(folder, { recursive: true, force: true }));

/** The file, and those that it requires as it loads. esbuild puts the `require` of an `import()` inside an arrow. */
function findStaticImports(file: string, found = new Set<string>()): Set<string> {
  if (found.has(file)) return found;
  found.add(file);
  for (const [, name] of files.get(file)!.matchAll(/(?<!\(\)=>[\w$]+\()require\("(\.[^"]+)"\)/g)) {
    findStaticImports(path.posix.join(path.posix.dirname(file), name.toLowerCase()), found);
  }
  return found;
}

test('is at most 2,200 kB', async () => {
  expect((await stat(vsix)).size).toBeLessThanOrEqual(2_200_000);
});

test('holds no sources, source maps, tests or packages', () => {
  expect([...files.keys()].filter((name) => /\.(tsx?|map|py)$|^(src|test|scripts|node_modules)\//.test(name))).toEqual(
    [],
  );
  expect([...files].filter(([, text]) => text.includes('sourceMappingURL=data:')).map(([name]) => name)).toEqual([]);
});

test('holds its documents, its French, and every file that the manifest names', () => {
  const { main, icon, contributes } = JSON.parse(files.get('package.json')!);
  const named = JSON.stringify([main, icon, contributes]).match(/(?<=")(\.\/)?(media|dist)\/[^"]+/g)!;
  const expectedFiles = [
    ...named.map((name) => path.posix.normalize(name).toLowerCase()),
    'readme.md',
    'changelog.md',
    'license.txt',
    'package.nls.fr.json',
    'l10n/bundle.l10n.fr.json',
    'dist/server.js',
    'dist/webview.js',
  ];
  expect(expectedFiles.filter((name) => !files.has(name))).toEqual([]);
});

test('gives the licence of what it bundles, and not of its build tools', () => {
  const notices = files.get('dist/thirdpartynotices.txt')!;
  const names = [...notices.matchAll(/^-{80}\n\n(\S+) /gm)].map(([, name]) => name);
  expect(names).toEqual(
    expect.arrayContaining(['@anthropic-ai/sdk', '@modelcontextprotocol/server', '@vscode/codicons', 'preact', 'zod']),
  );
  expect(names).not.toContain('esbuild');
  expect(notices).toContain('Permission is hereby granted');
});

test('activation reads no SDK or other heavy library, though the extension has them all', () => {
  const codeOf = (names: Iterable<string>) => [...names].map((name) => files.get(name)).join('\n');
  expect(findHeavyLibraries(codeOf(findStaticImports('dist/extension.js')))).toEqual([]);
  const parts = [...files.keys()].filter((name) => name.startsWith('dist/parts/'));
  expect(findHeavyLibraries(codeOf(parts))).toEqual(['claude', 'mcp', 'zod', 'markdown']);
});

test('the research server holds no model SDK, and needs no other file of the package', () => {
  const server = files.get('dist/server.js')!;
  expect(findHeavyLibraries(server)).toContain('mcp');
  expect(findHeavyLibraries(server)).not.toContain('claude');
  expect([...findStaticImports('dist/server.js')]).toEqual(['dist/server.js']);
});
