import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { hasErrorCode } from '../../src/common/errors.ts';
import { savedReportSchema } from '../../src/report/schema.ts';
import { given, Skip } from './given.ts';

async function execute(command: string, argument?: unknown): Promise<any> {
  return vscode.commands.executeCommand(command, argument);
}

/** Gives this answer to every question that comes up until the work ends. */
async function answerWhilePending(
  answer: 'precis.allowRequest' | 'precis.denyRequest',
  work: Promise<any>,
): Promise<any> {
  const ended = Promise.allSettled([work]);
  while (!(await Promise.race([ended, sleep(50)]))) await vscode.commands.executeCommand(answer);
  return work;
}

function summarize(server: string): Promise<any> {
  return execute('precis.runTool', { server, tool: 'summarize', arguments: { text: 'Cats purr.' } });
}

/** The Claude mock answers the examples with what it was sent. */
async function getClaudeRequests(server: string) {
  const result = await answerWhilePending('precis.allowRequest', summarize(server));
  assert.ok(!result.isError, JSON.stringify(result));
  return JSON.parse(result.content[0].text);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    if (hasErrorCode(error, 'ESRCH')) return false;
    throw error;
  }
}

/** In order: the key is set part of the way through. */
export const TESTS: Record<string, () => Promise<void>> = {
  async 'the manifest lists exactly the commands that are registered'() {
    const extension = vscode.extensions.getExtension('precis.precis')!;
    await extension.activate();
    const { commands, views } = extension.packageJSON.contributes;
    // The editor adds commands of its own under each view's id.
    const isOfView = (id: string) => views.precis.some((view: any) => id.startsWith(`${view.id}.`));
    const registered = (await vscode.commands.getCommands()).filter((id) => id.startsWith('precis.') && !isOfView(id));
    assert.deepEqual(new Set(registered), new Set(commands.map(({ command }: any) => command)));
  },

  async 'precis.research gives excerpts with no key and no question'() {
    const report = savedReportSchema.parse(
      await execute('precis.research', { topic: 'Mars', language: 'en', depth: 'excerpts' }),
    );
    assert.equal(report.kind, 'excerpts');
    assert.equal(report.sources[0]?.title, 'Mars');
    assert.ok(report.passages.length > 0);
    assert.equal(report.usage?.cost ?? 0, 0);
  },

  async 'precis.research rejects an empty topic, with the cause'() {
    await assert.rejects(execute('precis.research', { topic: '  ' }), /topic/i);
  },

  async 'precis.setApiKey takes the key in one password box, and does not hand it back'() {
    assert.doesNotMatch(JSON.stringify([await execute('precis.setApiKey')]), /sk-ant/);
  },

  async 'precis.research resolves to the saved report, with its cost'() {
    const result = await answerWhilePending('precis.allowRequest', execute('precis.research', { topic: 'Mars' }));
    const report = savedReportSchema.parse(result);
    assert.deepEqual(
      [report.topic, report.depth, report.source, report.kind],
      ['Mars', 'brief', 'wikipedia', 'summary'],
    );
    assert.equal(report.sections[0]?.markdown, 'Mars is a planet [1].');
    assert.ok(report.passages.some(({ number }) => number === 1));
    assert.ok(report.usage!.cost > 0);
  },

  async 'precis.research reads the workspace when asked to'() {
    const report = await execute('precis.research', { topic: 'sourdough', depth: 'excerpts', source: 'workspace' });
    assert.match(report.sources[0].file, /bread\.md$/);
    assert.match(report.passages[0].text, /twelve hours/);
  },

  async 'precis.runTool runs the TypeScript example'() {
    assert.deepEqual(await getClaudeRequests('typescript'), {
      system: '',
      turns: ['user: Summarize this in one sentence:\n\nCats purr.'],
    });
  },

  async 'precis.runTool runs the Python example, with its system prompt and turns'() {
    if (given.pythonSkipReason) throw new Skip(given.pythonSkipReason);
    assert.deepEqual(await getClaudeRequests('python'), {
      system: 'You are an expert editor. Answer with one plain sentence.',
      turns: [
        'user: I will send you a text to summarize.',
        'assistant: Send it, and I will summarize it in one sentence.',
        'user: Cats purr.',
      ],
    });
  },

  async 'a denied request reaches the server as error -1'() {
    const result = await answerWhilePending('precis.denyRequest', summarize('typescript'));
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, /error -1\b/);
  },

  async 'precis.stopServer ends the process, and the next call starts another'() {
    const currentPid = () => Number(readFileSync(given.pidFile, 'utf8'));
    const pid = currentPid();
    assert.ok(isRunning(pid));
    await execute('precis.stopServer', { server: 'typescript' });
    while (isRunning(pid)) await sleep(50);
    await getClaudeRequests('typescript');
    assert.notEqual(currentPid(), pid);
  },

  async 'precis.runTool rejects, with the cause, when a server is unknown or cannot start'() {
    await assert.rejects(summarize('nobody'), /nobody/);
    await assert.rejects(summarize('broken'), /no-such-program/);
  },
};
