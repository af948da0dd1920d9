import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeFiles } from '../support/editor/profile.ts';
import {
  computeMedian,
  findFastest,
  repeat,
  type Row,
  createScalingRow,
  settle,
  measureOnHost,
  waitUntil,
  measureHostBlocking,
} from './measure.ts';
import { PEER_SERVER, type Rig, sampleWithPrecis } from './rig.ts';

type Client = 'ours' | 'builtIn' | 'relay';

const ROUND_TRIPS = {
  '100 bytes': { bytes: 100, rounds: 60 },
  '200 kB': { bytes: 200_000, rounds: 15 },
  '1 MB': { bytes: 1_000_000, rounds: 6 },
  '100 at once': { bytes: 100, atOnce: 100, rounds: 2 },
};

function compareWithPeers(work: string, getTime: (client: Client) => number): [Row, Row] {
  const ours = getTime('ours');
  return [
    { work, beside: "VS Code's MCP client", ours, theirs: getTime('builtIn') },
    { work, beside: 'A bare relay', ours, theirs: getTime('relay') },
  ];
}

async function startPeers({ editor }: Rig): Promise<void> {
  await editor.evaluate((vscode) => vscode.lm.selectChatModels({ vendor: 'peer' }));
  await waitUntil(async () => {
    await editor.execute('workbench.mcp.startServer', PEER_SERVER, { waitForLiveTools: true });
    return editor.evaluate((vscode) => vscode.lm.tools.some(({ name }) => name.startsWith('mcp_bench')));
  });
  await editor.execute('relay.startServer');
}

export async function roundTrip(rig: Rig): Promise<Row[]> {
  const { editor, claude } = rig;
  await startPeers(rig);
  await editor.execute('precis.sampling.focus');
  const rows = [];
  for (const [name, load] of Object.entries(ROUND_TRIPS)) {
    const sampleWith = async (client: string): Promise<number[]> => {
      await settle(editor);
      return JSON.parse(await editor.execute(`${client}.callTool`, load));
    };
    const turns = await repeat(5, async () => {
      claude.reset();
      await settle(editor);
      const [ours, pause] = await measureHostBlocking(editor, () => sampleWithPrecis(editor, load));
      const sentByPrecis = claude.requests.length;
      const [builtIn, relay] = [await sampleWith('peer'), await sampleWith('relay')];
      if (claude.requests.length !== 3 * sentByPrecis) throw new Error('The clients did not send as many requests.');
      return { ours, pause, builtIn, relay };
    });
    const warm = (client: Client) => computeMedian(turns.slice(1).flatMap((turn) => turn[client]));
    const [row, besideRelay] = compareWithPeers(`A granted sampling round trip, ${name}`, warm);
    rows.push({ ...row, pauses: [Math.max(...turns.map(({ pause }) => pause))] });
    if (load.bytes === 100) rows.push(besideRelay);
  }
  return rows;
}

export async function launch(rig: Rig): Promise<Row[]> {
  const { editor, listedAt } = rig;
  await startPeers(rig);
  const relaunch = async (client: string, server?: unknown) => {
    await editor.execute(`${client}.stopServer`, server);
    await settle(editor);
    const start = Date.now();
    await editor.execute(`${client}.startServer`, server);
    await waitUntil(async () => (await listedAt()) >= start);
    return (await listedAt()) - start;
  };
  const turns = await repeat(7, async () => ({
    ours: await relaunch('precis', { server: 'bench' }),
    builtIn: await relaunch('workbench.mcp', PEER_SERVER),
    relay: await relaunch('relay'),
  }));
  return compareWithPeers('From launching a server to its tool list', (client) =>
    computeMedian(turns.map((turn) => turn[client])),
  );
}

function createYearOfHistory(): Record<string, string> {
  const days = Array.from({ length: 365 }, (_, index) => Date.now() - (index + 2) * 86_400_000);
  const request = (at: number, id: string) => [
    { version: 1, type: 'reserve', id, server: 'bench', attempt: 1, cost: 0.02, budget: 5, pid: 1, at },
    { version: 1, type: 'settle', id, cost: 0.01, isEstimate: false },
  ];
  return Object.fromEntries(
    days.map((at) => [
      `${new Date(at).toISOString().slice(0, 10)}.jsonl`,
      Array.from({ length: 300 }, () => request(at, crypto.randomUUID()))
        .flat()
        .map((entry) => `${JSON.stringify(entry)}\n`)
        .join(''),
    ]),
  );
}

export async function accounting({ editor }: Rig): Promise<Row[]> {
  const ledger = path.join(editor.storage, 'sampling/ledger');
  const measureRequest = async (history: Record<string, string>) => {
    await rm(ledger, { recursive: true, force: true });
    await writeFiles(ledger, history);
    await editor.reload();
    await sampleWithPrecis(editor, { rounds: 300 });
    if ((await readdir(ledger)).length === Object.keys(history).length)
      throw new Error(`The ledger is not in ${ledger}.`);
    await settle(editor);
    const [times, pause] = await measureHostBlocking(editor, () => sampleWithPrecis(editor, { rounds: 600 }));
    return { time: computeMedian(times), pause };
  };
  const turns = await repeat(4, async () => ({
    empty: await measureRequest({}),
    year: await measureRequest(createYearOfHistory()),
  }));
  const [empty, year] = [findFastest(turns, 'empty'), findFastest(turns, 'year')];
  return [createScalingRow('A request, with a year of history', 'An empty history', year, empty)];
}

export async function log({ editor, claude }: Rig): Promise<Row[]> {
  await editor.reload();
  const measureLogDisplay = async (moreRequests: number) => {
    await editor.execute('workbench.view.explorer');
    const [, pause] = await measureHostBlocking(editor, () =>
      sampleWithPrecis(editor, { atOnce: 100, rounds: moreRequests / 100 }),
    );
    claude.reset();
    await settle(editor);
    const shown = await measureOnHost(editor, async () => {
      await editor.execute('precis.sampling.focus');
      await waitUntil(editor.treeItem('Sampling', 'Recent requests'));
    });
    return { ...shown, pause: Math.max(pause, shown.pause!) };
  };
  // The first showing also loads the view's code.
  await measureLogDisplay(100);
  const [usual, large] = [await measureLogDisplay(900), await measureLogDisplay(9000)];
  return [createScalingRow('Showing the log after 10,000 requests', 'After 1,000', large, usual)];
}
