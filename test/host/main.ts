// Runs the extension-host suite against the installed `.vsix`, and writes its counts to the file named, if one is.
import { mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { serveMockClaude } from '../support/claude.ts';
import { createUrlSettings } from '../support/editor.ts';
import { QUIET_SETTINGS, writeFiles } from '../support/editor/profile.ts';
import { obtainVsix } from '../support/editor/vsix.ts';
import { projectRoot, python, getSkipReason } from '../support/tools.ts';
import { startWiki } from '../support/wiki.ts';
import { chooseEditor } from './editors.ts';

const MARKS: Record<string, string> = { passed: '✓', failed: '✘', skipped: '-' };

function getText(content: any): string {
  return typeof content === 'string' ? content : (content ?? []).map((block: any) => block.text).join('');
}

function createReply(body: any): string {
  const turns: string[] = body.messages.map(({ role, content }: any) => `${role}: ${getText(content)}`);
  return turns.at(-1)!.endsWith('Cats purr.')
    ? JSON.stringify({ system: getText(body.system), turns })
    : 'Mars is a planet [1].';
}

const pythonSkipReason = getSkipReason('python');
const editor = await chooseEditor();
const directory = await realpath(await mkdtemp(path.join(tmpdir(), 'precis-host-')));
const resolvePath = (name: string) => path.join(directory, name);
const [claude, wiki] = await Promise.all([serveMockClaude(), startWiki()]);
try {
  claude.setReply(createReply);
  await writeFiles(directory, {
    'suite/package.json': {
      name: 'suite',
      publisher: 'precis-tests',
      version: '1.0.0',
      engines: { vscode: '^1.105.0' },
      main: 'suite.js',
    },
    'workspace/bread.md': '# Sourdough\n\nA sourdough loaf rises for twelve hours before it is baked.\n',
    'tell-pid.cjs': `require('node:fs').writeFileSync(__dirname + '/pid', String(process.pid));`,
  });
  await build({
    entryPoints: [path.join(import.meta.dirname, 'suite.ts')],
    outfile: resolvePath('suite/suite.js'),
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  const servers = {
    typescript: {
      command: process.execPath,
      args: ['--require', resolvePath('tell-pid.cjs'), 'examples/sampling-server.ts'],
      cwd: projectRoot,
    },
    python: { command: python ?? 'python', args: ['examples/sampling_server.py'], cwd: projectRoot },
    broken: { command: 'no-such-program' },
  };
  const given = { resultsFile: resolvePath('results.json'), pidFile: resolvePath('pid'), pythonSkipReason };

  console.log(`The extension-host suite, in ${editor.name}`);
  await editor.run({
    folder: directory,
    vsix: await obtainVsix(directory),
    suite: resolvePath('suite'),
    workspace: resolvePath('workspace'),
    settings: { ...QUIET_SETTINGS, ...createUrlSettings(claude, wiki), 'precis.servers': servers },
    env: { PRECIS_HOST_SUITE: JSON.stringify(given) },
    apiKey: claude.apiKey,
  });

  const counts: Record<string, number> = { passed: 0, failed: 0, skipped: 0 };
  for (const { name, outcome, detail } of JSON.parse(await readFile(given.resultsFile, 'utf8'))) {
    counts[outcome]! += 1;
    console.log(`  ${MARKS[outcome]} ${name}${detail ? `\n${detail.replace(/^/gm, '      ')}` : ''}`);
  }
  if (process.argv[2]) await writeFile(process.argv[2], JSON.stringify(counts));
  process.exitCode = counts.failed ? 1 : 0;
} finally {
  await Promise.all([claude.close(), wiki.close()]);
  await rm(directory, { recursive: true, force: true, maxRetries: 5 });
}
