import path from 'node:path';
import { expect } from 'vitest';
import { createEverythingEntry } from '../support/servers/entries.ts';
import { NEVER_ABORTED } from '../support/servers/host.ts';
import { projectRoot, python, getSkipReason } from '../support/tools.ts';
import { getRejectionDetails, test } from './fixtures.ts';

/** Each tool's arguments, and what its result must hold. */
const EVERYTHING: Record<string, [object, string]> = {
  echo: [{ message: 'Hello' }, 'Hello'],
  'get-annotated-message': [{ messageType: 'success', includeImage: true }, 'image/png'],
  'get-env': [{}, 'PATH'],
  'get-resource-links': [{ count: 2 }, 'resource_link'],
  'get-resource-reference': [{}, '"resource"'],
  'get-roots-list': [{}, 'my%20project'],
  'get-structured-content': [{ location: 'Chicago' }, 'structuredContent'],
  'get-sum': [{ a: 2, b: 3 }, 'is 5'],
  'get-tiny-image': [{}, 'image/png'],
  // Left to its default, it would fetch a file from the internet.
  'gzip-file-as-resource': [{ data: 'data:text/plain,Hello', outputType: 'resource' }, 'application/gzip'],
  'toggle-simulated-logging': [{}, 'Started'],
  'toggle-subscriber-updates': [{}, 'Started'],
  'trigger-elicitation-request': [{}, 'Ada'],
  'trigger-long-running-operation': [{ duration: 0.1, steps: 2 }, 'completed'],
  'trigger-sampling-request': [{ prompt: 'Hello' }, 'An answer'],
  'trigger-url-elicitation': [{ url: 'http://127.0.0.1:9/page' }, 'accept'],
};

test('every tool, prompt and resource of server-everything works, but the tool that needs tasks', async ({
  client,
}) => {
  client.world.servers = { s: createEverythingEntry() };
  const asked: any[] = [];
  client.host.elicit = async (elicitation) => (asked.push(elicitation), { action: 'accept', content: { name: 'Ada' } });
  const names = (await client.pool.listTools('s', NEVER_ABORTED)).map(({ name }) => name);
  expect(names.toSorted()).toEqual([...Object.keys(EVERYTHING), 'simulate-research-query'].toSorted());
  for (const [name, [args, expected]] of Object.entries(EVERYTHING)) {
    const result = await client.callTool('s', name, args);
    expect([name, result.isError ?? false, JSON.stringify(result)]).toEqual([
      name,
      false,
      expect.stringContaining(expected),
    ]);
  }
  expect(await getRejectionDetails(client.callTool('s', 'simulate-research-query', { topic: 'a' }))).toMatchObject({
    code: 'toolNeedsTasks',
  });

  asked.length = 0;
  await client.callTool('s', 'trigger-url-elicitation', { url: 'http://127.0.0.1:9/page', errorPath: true });
  expect(asked.map(({ resumesCall }) => resumesCall)).toEqual([true, false]);

  const { connection } = await client.getServerState('s');
  const options = { signal: NEVER_ABORTED, call: { tool: '', folders: [] } };
  expect(JSON.stringify(await connection.getPrompt('args-prompt', { city: 'Oslo' }, options))).toContain('Oslo');
  for (const { uri } of await connection.list('resources', NEVER_ABORTED)) {
    expect((await connection.readResource(uri, options)).contents[0].uri).toBe(uri);
  }
  expect(await connection.list('templates', NEVER_ABORTED)).toHaveLength(2);
});

test('the Python example samples with its system prompt and its turns', async ({ client, skip }) => {
  const reason = getSkipReason('python');
  if (reason) skip(reason);
  client.world.servers = { s: { command: python, args: [path.join(projectRoot, 'examples/sampling_server.py')] } };
  expect((await client.callTool('s', 'summarize', { text: 'Été' })).content).toEqual([
    { type: 'text', text: 'An answer' },
  ]);
  const { systemPrompt, messages } = client.seen.samples[0].params;
  expect([systemPrompt, messages.length, messages[2].content.text]).toEqual([
    expect.stringContaining('editor'),
    3,
    'Été',
  ]);
});
