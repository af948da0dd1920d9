import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Editor } from '../support/editor.ts';
import {
  grantAlways,
  computeMedian,
  repeat,
  type Row,
  createScalingRow,
  settle,
  measureDuration,
  waitUntil,
  measureHostBlocking,
} from './measure.ts';
import type { Rig } from './rig.ts';
import { generateMarkdown } from './texts.ts';

const BUNDLED = { server: 'precis' };
const PLAIN = 'One search, five whole articles in turn, no streaming';
const FIRST_WORD = 'Firstword';
/** 500 of the mock's tokens, which is about the length that the prompt asks for. */
const SUMMARY = `${FIRST_WORD} `.padEnd(2000, 'Mars is the fourth planet from the Sun [1]. ');

/** Counts the frames in which the panel's text is redrawn more than once, until the text is finished. */
function countLongFrames(editor: Editor): Promise<number> {
  return editor
    .panel()
    .locator('article')
    .evaluate(async (article) => {
      let redraws = 0;
      let crowded = 0;
      new MutationObserver(() => redraws++).observe(article, { subtree: true, childList: true, characterData: true });
      while (article.isConnected && article.ariaBusy === 'true') {
        await new Promise(requestAnimationFrame);
        if (redraws > 1) crowded++;
        redraws = 0;
      }
      return crowded;
    });
}

export async function measureFirstWord({ editor, claude, wiki }: Rig): Promise<Row[]> {
  await grantAlways(editor, editor.execute('precis.research', { topic: 'Mars' }));
  await editor.execute('peer.research', 'Mars');
  claude.setReply(() => SUMMARY);
  claude.setTokensPerSecond(60);
  wiki.setLatency(100);

  const withPrecis = async (isRunning: boolean) => {
    await editor.tidy();
    // Stopping the server empties its cache of articles.
    await editor.execute('precis.stopServer', BUNDLED);
    if (isRunning) await editor.execute('precis.startServer', BUNDLED);
    const finished = editor.execute('precis.research');
    const box = editor.quickInput.locator('input.input');
    await box.fill('Mars');
    await settle(editor);
    const [times, pause] = await measureHostBlocking(editor, async () => {
      const start = performance.now();
      await editor.page.keyboard.press('Enter');
      const sent = claude.requests.length;
      await waitUntil(() => claude.requests.length > sent);
      await waitUntil(editor.panel().getByText(FIRST_WORD));
      const word = performance.now() - start;
      if ((await countLongFrames(editor)) > 0) throw new Error('The draft was redrawn more than once in a frame.');
      await finished;
      return { word, request: claude.requests.at(-1)!.at - start };
    });
    return { ...times, pause };
  };
  const plainly = async () => {
    const start = performance.now();
    await editor.execute('peer.research', 'Mars');
    return { word: performance.now() - start, request: claude.requests.at(-1)!.at - start };
  };
  const turns = await repeat(3, async () => ({
    running: await withPrecis(true),
    stopped: await withPrecis(false),
    plain: await plainly(),
  }));
  wiki.setLatency(0);

  const row = (work: string, server: 'running' | 'stopped', upTo: 'word' | 'request'): Row => ({
    work: `${work}, server ${server}`,
    beside: PLAIN,
    ours: computeMedian(turns.map((turn) => turn[server][upTo])),
    theirs: computeMedian(turns.map(({ plain }) => plain[upTo])),
    ...(upTo === 'word' && { pauses: [Math.max(...turns.map((turn) => turn[server].pause))] }),
  });
  return (['running', 'stopped'] as const).flatMap((server) => [
    row('From Enter to the first word', server, 'word'),
    row('From Enter to the request to Claude', server, 'request'),
  ]);
}

export async function measureWorkspace({ editor }: Rig): Promise<Row[]> {
  const research = async (topic: string) => {
    await settle(editor);
    const time = await measureDuration(() =>
      editor.execute('precis.research', { topic, source: 'workspace', depth: 'excerpts' }),
    );
    // A page that is still loading would take the processor from the next query.
    await waitUntil(editor.panel().locator('article'));
    await editor.execute('workbench.action.closeAllEditors');
    return time;
  };
  const over = async (count: number) => {
    const names = Array.from({ length: count }, (_, index) => `notes/${index % 100}/${index}.md`);
    await editor.writeFiles(Object.fromEntries(names.map((name, index) => [name, generateMarkdown(index)])));
    const [turns, pause] = await measureHostBlocking(editor, () =>
      repeat(3, async () => {
        await editor.execute('precis.stopServer', BUNDLED);
        await editor.execute('precis.startServer', BUNDLED);
        return { first: await research('volcano glacier'), second: await research('harbour orchard') };
      }),
    );
    return {
      time: computeMedian(turns.map(({ first }) => first)),
      second: computeMedian(turns.map(({ second }) => second)),
      pause,
    };
  };
  const [usual, large] = [await over(1000), await over(10_000)];
  await rm(path.join(editor.workspace, 'notes'), { recursive: true });
  return [
    createScalingRow('Workspace research over 10,000 documents', '1,000 documents', large, usual),
    {
      work: 'A second query over those 10,000',
      beside: 'The first',
      ours: large.second,
      theirs: large.time,
    },
  ];
}
