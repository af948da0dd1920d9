import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { WorkspaceSource } from '../../../src/research-server/sources/workspace/workspaceSource.ts';
import { bundleServer, launchServer } from '../launch.ts';
import { createWorkspaceDirectory, retrieveDocuments, listDocumentTitles } from './workspaceFixture.ts';

const isWindows = process.platform === 'win32';
const runGit = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' });
const createDocuments = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, 'walrus']));
const listTitles = (directory) => listDocumentTitles(new WorkspaceSource([directory]));

function createRepository(files, ...trackedFiles) {
  const root = createWorkspaceDirectory(files);
  runGit(root, 'init');
  runGit(root, 'add', '--force', '--', ...trackedFiles);
  return root;
}

function listWithGit(directory) {
  const files = runGit(directory, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  return files.filter((file) => file.endsWith('.md')).toSorted();
}

beforeEach(() => {
  const home = createWorkspaceDirectory({});
  for (const name of ['HOME', 'USERPROFILE', 'XDG_CONFIG_HOME']) vi.stubEnv(name, home);
});
afterEach(() => void vi.unstubAllEnvs());

test.each(['false', 'true'])('documents are those that git lists, with core.ignoreCase %s', async (ignoreCase) => {
  const root = createRepository(
    {
      ...createDocuments(`RELEASE_NOTES.md release-plan.md release-tracked.md out/deep/tracké.md out/deep/other.md
        docs/build/a.md docs/build/release.md docs/Draft.md docs/draft2.md build/b.md local.md personal.md`),
      '.gitignore': 'release*\nout/\nbuild/\n',
      'docs/.gitignore': '!build/\ndraft*',
      'out/.gitignore': '!*',
      '.personal': 'personal.md',
      '.included': '[core]\nexcludesFile = .personal',
    },
    'release-tracked.md',
    'out/deep/tracké.md',
  );
  writeFileSync(path.join(root, '.git/info/exclude'), 'local.md');
  runGit(root, 'config', 'core.ignoreCase', ignoreCase);
  runGit(root, 'config', 'include.path', '../.included');
  const titles = await listTitles(root);
  expect(titles).toEqual(listWithGit(root));
  expect(titles).toContain('release-tracked.md');
  expect(titles.includes('RELEASE_NOTES.md')).toBe(ignoreCase === 'false');
  expect(await listTitles(path.join(root, 'docs'))).toEqual(listWithGit(path.join(root, 'docs')));
});

test('outside a repository, patterns follow the case sensitivity of the platform', async () => {
  const titles = await listTitles(
    createWorkspaceDirectory({ ...createDocuments('a.md RELEASE.md release1.md'), '.gitignore': 'release*' }),
  );
  expect(titles).toEqual(isWindows || process.platform === 'darwin' ? ['a.md'] : ['RELEASE.md', 'a.md']);
});

test('a nested repository has its own rules and index, unless the outer one ignores it', async () => {
  const root = createRepository({
    ...createDocuments('notes.md inner/notes.md inner/x1.md inner/x2.md vendor/a.md'),
    '.gitignore': 'notes.md\nvendor',
    'inner/.gitignore': 'x*',
  });
  for (const name of ['inner', 'vendor']) runGit(path.join(root, name), 'init');
  runGit(path.join(root, 'inner'), 'add', '--force', 'x1.md');
  expect(await listTitles(root)).toEqual(['inner/notes.md', 'inner/x1.md']);
});

test('git runs again only after the index changes, and its absence is reported', async () => {
  const root = createRepository({ ...createDocuments('a.md x1.md x2.md'), '.gitignore': 'x*' }, 'x1.md');
  const workspace = new WorkspaceSource([root]);
  expect(await listDocumentTitles(workspace)).toEqual(['a.md', 'x1.md']);
  runGit(root, 'rm', '--cached', 'x1.md');
  runGit(root, 'add', '--force', 'x2.md');
  expect(await listDocumentTitles(workspace)).toEqual(['a.md', 'x2.md']);
  vi.stubEnv('PATH', '');
  expect(await listDocumentTitles(workspace)).toEqual(['a.md', 'x2.md']);
  const retrieved = await retrieveDocuments(new WorkspaceSource([root]));
  expect(retrieved).toMatchObject({
    documents: [{ source: { title: 'a.md' } }],
    notices: [{ files: [{ path: '.git/index' }] }],
  });
});

test('neither a configured command nor a git in the workspace is run', async ({ skip }) => {
  skip(isWindows, 'The marker programs are shell scripts.');
  const script = '#!/bin/sh\necho > "$0.ran"\nexit 1';
  const root = createRepository({ 'x.md': 'walrus', '.gitignore': 'x*', 'bin/git': script, monitor: script }, 'x.md');
  const programs = ['bin/git', 'monitor'].map((name) => path.join(root, name));
  for (const program of programs) chmodSync(program, 0o755);
  runGit(root, 'config', 'core.fsmonitor', programs[1]);
  vi.stubEnv('PATH', [path.join(root, 'bin'), 'bin', process.env.PATH].join(path.delimiter));
  expect(await listTitles(root)).toEqual(['x.md']);
  expect(programs.filter((program) => existsSync(`${program}.ran`))).toEqual([]);

  vi.stubEnv('PATH', process.env.PATH!.split(path.delimiter).slice(2).join(path.delimiter));
  runGit(root, 'ls-files');
  expect(existsSync(`${programs[1]}.ran`)).toBe(true);
});

test('unreadable paths are skipped and named, and an unreadable .gitignore exposes no untracked file', async ({
  skip,
}) => {
  skip(isWindows, 'Windows has no POSIX permissions.');
  const root = createRepository(
    {
      ...createDocuments('a.md locked.md closed/a.md unsearchable/a.md team/tracked.md team/sub/b.md'),
      'team/.gitignore': 'private.md',
      'team/private.md': 'walrus secret',
    },
    'team/tracked.md',
  );
  const server = bundleServer();
  onTestFinished(server.remove);
  // Root can read any file, so the server switches to another uid before it starts.
  if (process.getuid!() === 0) {
    execFileSync('chown', ['-R', '65534', root]);
    writeFileSync(server.file, `process.setgid(65534);process.setuid(65534);${readFileSync(server.file, 'utf8')}`);
  }
  const modes = { 'locked.md': 0, closed: 0, unsearchable: 0o400, 'team/.gitignore': 0 };
  for (const [name, mode] of Object.entries(modes)) chmodSync(path.join(root, name), mode);
  onTestFinished(() => Object.keys(modes).forEach((name) => chmodSync(path.join(root, name), 0o700)));
  writeFileSync(path.join(root, 'team/tracked.md'), 'walrus tusks');

  const session = await launchServer(server.file, 'none', { args: ['--folder', root] });
  onTestFinished(session.close);
  const { report, text } = await session.research('walrus', { source: 'workspace' });
  expect(text).toContain('locked.md');
  expect(report.sources.map(({ title }) => title).toSorted()).toEqual(['a.md', 'team/tracked.md']);
  const files = ['closed', 'team/.gitignore', 'unsearchable/a.md', 'locked.md'].map((name) => ({
    path: name,
    cause: 'unreadable',
  }));
  expect(report.notices).toEqual([{ code: 'filesUnread', count: 4, files }]);
});
