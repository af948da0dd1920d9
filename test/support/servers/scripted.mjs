// A server of the legacy era, written by hand so that it can break every rule. `FAULTS` is JSON from
// a method to what it does in place of answering; each tool is one way to behave during a call.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { FAULTS = '{}', LAUNCHES, TOOLS = '0', PAGE = 'Infinity', BANNER, TRACE } = process.env;
const faults = JSON.parse(FAULTS);
if (LAUNCHES) appendFileSync(LAUNCHES, `${process.pid}\n`);
if (BANNER) process.stdout.write(BANNER);

function send(message) {
  const line = `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
  process.stdout.write(TRACE ? `Sending: ${line}${line}` : line);
}

function receive(line) {
  if (TRACE) console.log(`Received: ${line}`);
  void serve(JSON.parse(line));
}

const never = () => new Promise(() => {});
const waiting = new Map();
const received = [];
const added = [];
let nextId = 0;

function ask(method, params) {
  const id = nextId++;
  send({ id, method, params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

function pour(stream, chunk) {
  const more = () => stream.write(chunk, () => setImmediate(more));
  more();
  return never();
}

const misbehave = {
  hang: never,
  die() {
    process.stderr.write('first line\nfatal: out of cheese\n', () => process.exit(3));
    return never();
  },
  endless: () => pour(process.stdout, 'x'.repeat(1 << 20)),
  deep(id) {
    process.stdout.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${'['.repeat(5_000_000)}\n`);
    return never();
  },
  notObject: () => 42,
  wrongShape: () => ({ tools: 'none', content: 'none', protocolVersion: 7 }),
  error() {
    throw new Error(`It went wrong with ${process.env.API_TOKEN}`);
  },
};

const prompt = (text) => ({ messages: [{ role: 'user', content: { type: 'text', text } }], maxTokens: 20 });
const stubborn = `process.on('SIGTERM', () => {}); console.log(process.pid); setInterval(() => {}, 1000)`;

const tools = {
  echo: (args) => args,
  about: () => ({ pid: process.pid, env: process.env, cwd: process.cwd(), args: process.argv.slice(2), received }),
  ask: ({ method, params }) => ask(method, params),
  sample: ({ text = 'Hello', bytes, count = 1 }) =>
    Promise.all(
      Array.from({ length: count }, () => ask('sampling/createMessage', prompt(bytes ? 'é'.repeat(bytes / 2) : text))),
    ),
  async sampleThen({ next }) {
    const id = nextId;
    void ask('sampling/createMessage', prompt('Hello'));
    await new Promise((resolve) => waiting.set('go', resolve));
    if (next === 'giveUp') send({ method: 'notifications/cancelled', params: { requestId: id } });
    return next === 'return' ? 'done' : (misbehave[next] ?? never)(id);
  },
  go: () => waiting.get('go')(),
  sampleLater: () => void setTimeout(() => ask('sampling/createMessage', prompt('Unasked')), 50),
  wait: () => new Promise((resolve) => waiting.set('go', resolve)),
  say: ({ stream, text }) => new Promise((resolve) => process[stream].write(text, () => resolve('said'))),
  flood({ stream, line }) {
    void pour(process[stream], `${line}\n`.repeat(2000));
  },
  floodUnread() {
    process.stdin.pause();
    return pour(process.stdout, '{"jsonrpc":"2.0","id":"x","method":"ping"}\n'.repeat(1000));
  },
  notify: ({ method, params }) => void send({ method, params }),
  addTool({ name }) {
    added.push(name);
    send({ method: 'notifications/tools/list_changed' });
  },
  async tick({ times, everyMs }, { progressToken }) {
    for (let progress = 1; progress <= times; progress++) {
      await new Promise((resolve) => setTimeout(resolve, everyMs));
      send({
        method: 'notifications/progress',
        params: { progressToken, progress, total: times, _meta: { step: progress } },
      });
    }
  },
  /** Starts a child that ignores end of input and SIGTERM, and gives its id. */
  breed({ detached }) {
    const child = spawn(process.execPath, ['-e', stubborn], { detached, stdio: ['ignore', 'pipe', 'inherit'] });
    process.on('SIGTERM', () => {});
    return new Promise((resolve) => child.stdout.once('data', (pid) => resolve(Number(pid))));
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true }, logging: {} },
    serverInfo: { name: 'scripted', version: '1' },
  }),
  'tools/list'({ cursor = '0' } = {}) {
    const names = [...Object.keys(tools), ...added, ...Array.from({ length: Number(TOOLS) }, (_, n) => `tool_${n}`)];
    const end = Number(cursor) + Number(PAGE);
    const inputSchema = { type: 'object', properties: { text: { type: 'string', description: 'Any text' } } };
    const page = names.slice(Number(cursor), end).map((name) => ({ name, description: `Does ${name}.`, inputSchema }));
    return { tools: page, nextCursor: end < names.length ? String(end) : undefined };
  },
  async 'tools/call'({ name, arguments: args, _meta }) {
    return { content: [{ type: 'text', text: JSON.stringify((await tools[name](args, _meta)) ?? null) }] };
  },
};

async function serve({ id, method, params, result, error }) {
  if (method === undefined) return waiting.get(id)?.(result ?? { error });
  received.push(method);
  if (id === undefined) return undefined;
  const handle = faults[method] ? () => misbehave[faults[method]](id) : methods[method];
  if (!handle) return send({ id, error: { code: -32601, message: 'Method not found' } });
  try {
    return send({ id, result: await handle(params), error: null });
  } catch (failure) {
    return send({ id, error: { code: -32603, message: failure.message } });
  }
}

if (faults.start) void misbehave[faults.start](0);
else createInterface({ input: process.stdin }).on('line', receive);
if (faults.start === 'hang') setInterval(() => {}, 1000);
