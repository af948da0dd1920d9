import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Editor } from '../support/editor.ts';
import { findHeavyLibraries } from '../package/contents.ts';
import { computeMedian, repeat, type Row, createScalingRow, settle, measureOnHost, waitUntil } from './measure.ts';
import type { Rig } from './rig.ts';

async function assertIdle(editor: Editor): Promise<void> {
  const { pid, loaded } = await editor.evaluate((vscode) => {
    const folder = vscode.extensions.getExtension('precis.precis')!.extensionPath;
    return { pid: process.pid, loaded: Object.keys(require.cache).filter((file) => file.startsWith(folder)) };
  });
  if (loaded.length === 0) throw new Error('Precis was not activated.');
  const heavy = findHeavyLibraries(loaded.map((file) => readFileSync(file, 'utf8')).join('\n'));
  if (heavy.length > 0) throw new Error(`Activation loaded: ${heavy.join(', ')}.`);
  const started = new RegExp(`^ *${pid} .*[/]server[.]js`, 'm').exec(
    execFileSync('ps', ['-Ao', 'ppid,args'], { encoding: 'utf8' }),
  );
  if (started) throw new Error(`Activation started a process: ${started[0]}`);
}

export async function measureActivation({ editor }: Rig): Promise<Row[]> {
  const viewport = editor.page.viewportSize()!;
  // The list of running extensions draws only the rows in sight.
  await editor.page.setViewportSize({ ...viewport, height: 1800 });
  await editor.execute('workbench.view.explorer');
  const activationOf = async (name: string) => {
    const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', {
      has: editor.page.getByText(name, { exact: true }),
    });
    return Number(/Activation: (\d+)ms/.exec(await row.innerText())![1]);
  };
  const turns = await repeat(3, async () => {
    await editor.tidy();
    await editor.reload();
    await editor.evaluate((vscode) => vscode.extensions.getExtension('precis.precis')!.activate());
    await settle(editor);
    await assertIdle(editor);
    await editor.execute('workbench.action.showRuntimeExtensions');
    return { ours: await activationOf('Precis'), theirs: await activationOf('Git') };
  });
  await editor.page.setViewportSize(viewport);
  return [
    {
      work: 'Activation, with no SDK loaded and no process started',
      beside: 'The built-in Git extension',
      ours: computeMedian(turns.map(({ ours }) => ours)),
      theirs: computeMedian(turns.map(({ theirs }) => theirs)),
    },
  ];
}

export async function measureTools({ editor }: Rig): Promise<Row[]> {
  await editor.execute('precis.servers.focus');
  const listToolsOf = async (server: string) => {
    await settle(editor);
    const timing = await measureOnHost(editor, async () => {
      await editor.execute('precis.startServer', { server });
      void editor.execute('precis.runTool', { server });
      await waitUntil(editor.quickRow('sample_1'));
    });
    await editor.tidy();
    await editor.execute('precis.stopServer', { server });
    return timing;
  };
  // The first start also loads the client's code.
  await listToolsOf('thousand');
  const [usual, large] = [await listToolsOf('thousand'), await listToolsOf('tenThousand')];
  return [createScalingRow('Starting a server with 10,000 tools and listing them', '1,000 tools', large, usual)];
}
