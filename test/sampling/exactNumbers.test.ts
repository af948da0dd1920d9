import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { createTempDirectory, createTestSampler } from './fixture.ts';
import {
  createAssistantMessage,
  createParams,
  createText,
  createTool,
  createToolResult,
  createToolUse,
  createUserMessage,
} from './requests.ts';
import { bundleTestProgram, connectServers } from './servers.ts';

const LARGE_ID = '1234567890123456789';

/** The server SDK uses doubles, so this wrapper writes the string "LARGE_ID" as a number, and records its raw input. */
async function createExactServer() {
  const directory = createTempDirectory();
  const [program, inputLog] = [path.join(directory, 'exact.mjs'), path.join(directory, 'input.jsonl')];
  const serverUrl = pathToFileURL(await bundleTestProgram('server', directory));
  writeFileSync(
    program,
    `import { appendFileSync } from 'node:fs';
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (text, ...rest) => write(text.replaceAll('"LARGE_ID"', '${LARGE_ID}'), ...rest);
    process.stdin.pause().on('data', (chunk) => appendFileSync(${JSON.stringify(inputLog)}, chunk));
    await import(${JSON.stringify(serverUrl)});
    process.stdin.resume();`,
  );
  return { program, readInput: () => readFileSync(inputLog, 'utf8') };
}

test.for(['legacy', 'modern'] as const)('a %s-era tool loop keeps the digits of large integers', async (era) => {
  const { sampler, claude, getRecord, getAdaptationCodes } = await createTestSampler({ granted: true });
  const { program, readInput } = await createExactServer();
  claude.script({ reply: { toolUses: [{ name: 'look', input: { next: JSON.rawJSON(LARGE_ID) } }] } });
  const messages = [
    createUserMessage(createText('Find the row.')),
    createAssistantMessage(createToolUse('a', 'look', { id: 'LARGE_ID' })),
    createUserMessage({ ...createToolResult('a'), structuredContent: { parent: 'LARGE_ID' } }),
  ];
  const { sample } = connectServers(sampler, program, { server: era });
  await sample('server', [createParams('', { messages, tools: [createTool('look')] })]);

  expect(JSON.stringify(claude.requests[0]!.body)).toContain(`{\\"parent\\":${LARGE_ID}}`);
  expect(claude.requests[0]!.body.messages[1].content[0].input).toEqual({ id: Number(LARGE_ID) });
  // The mock parses the body into doubles. The displayed prompt is built from the body that was sent.
  expect(getRecord().content!.buildPrompt()!.turns[1]!.blocks).toMatchObject([
    { inputJson: expect.stringContaining(LARGE_ID) },
  ]);
  expect(readInput()).toContain(`"input":{"next":${LARGE_ID}}`);
  expect(getAdaptationCodes()).not.toContain('leftOut');
});
