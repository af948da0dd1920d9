import type { MockModel } from './models.ts';

/** Parsed JSON that has not been checked yet. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Json = any;

export class BadRequest extends Error {}

function assertValid(condition: unknown, message: string): asserts condition {
  if (!condition) throw new BadRequest(message);
}

function isObject(value: Json): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function checkFields(value: Json, path: string, fields: string): void {
  assertValid(isObject(value), `${path}: Input should be a valid dictionary`);
  const allowed = fields.split(' ');
  for (const key of Object.keys(value))
    assertValid(allowed.includes(key), `${path}.${key}: Extra inputs are not permitted`);
}

function expectArray(value: Json, path: string): Json[] {
  assertValid(Array.isArray(value), `${path}: Input should be a valid array`);
  return value;
}

function isWellFormed(value: Json): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object' || value === null) return true;
  return Object.entries(value).every(([key, item]) => key.isWellFormed() && isWellFormed(item));
}

// White space as JavaScript, Unicode and Python each see it.
// oxlint-disable-next-line no-control-regex
const VISIBLE = /[^\s\x1c-\x1f\x85]/;

function checkText(block: Json, path: string): void {
  checkFields(block, path, 'type text cache_control');
  assertValid(typeof block.text === 'string', `${path}.text: Input should be a valid string`);
  assertValid(VISIBLE.test(block.text), `${path}: text content blocks must contain non-whitespace text`);
}

const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

function checkImage(block: Json, path: string): void {
  checkFields(block, path, 'type source cache_control');
  checkFields(block.source, `${path}.source`, 'type media_type data');
  const { media_type: type, data } = block.source;
  const signature = SIGNATURES[type];
  assertValid(signature, `${path}: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'`);
  assertValid(data.length <= 10 * 1024 * 1024, `${path}: image exceeds 10 MB maximum`);
  const bytes = Buffer.from(data, 'base64');
  assertValid(bytes.toString('base64') === data, `${path}: invalid base64 data`);
  assertValid(
    signature.test(bytes.toString('hex', 0, 12)),
    `${path}: Image does not match the provided media type ${type}`,
  );
  const sides =
    type === 'image/png'
      ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)]
      : type === 'image/gif'
        ? [bytes.readUInt16LE(6), bytes.readUInt16LE(8)]
        : [];
  assertValid(
    Math.max(...sides) <= 8000,
    `${path}: At least one of the image dimensions exceed max allowed size: 8000 pixels`,
  );
}

function checkToolResult(block: Json, path: string): void {
  checkFields(block, path, 'type tool_use_id content is_error cache_control');
  const parts = block.content === undefined || block.content === '' ? [] : getBlocks(block.content, path);
  for (const part of parts) {
    assertValid(
      part.type === 'text' || part.type === 'image',
      `${path}: Input tag '${part.type}' does not match any expected`,
    );
    checkBlock(part, 'user', `${path}.content`);
  }
  if (!block.is_error) return;
  assertValid(parts.length > 0, `${path}: content cannot be empty if is_error is true`);
  assertValid(
    parts.every((part) => part.type === 'text'),
    `${path}: all content must be type text if is_error is true`,
  );
}

function checkToolName(name: Json, path: string): void {
  assertValid(
    /^[a-zA-Z0-9_-]{1,64}$/.test(name ?? ''),
    `${path}.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'`,
  );
}

function checkBlock(block: Json, role: string, path: string): void {
  if (block.type === 'text') return checkText(block, path);
  const roleOfBlock = { image: 'user', tool_result: 'user', tool_use: 'assistant' }[block.type as string];
  assertValid(roleOfBlock, `${path}: Input tag '${block.type}' does not match any of the expected tags`);
  assertValid(roleOfBlock === role, `${path}: '${block.type}' blocks are not permitted within ${role} turns`);
  if (block.type === 'image') return checkImage(block, path);
  if (block.type === 'tool_result') return checkToolResult(block, path);
  checkFields(block, path, 'type id name input cache_control');
  assertValid(/^[a-zA-Z0-9_-]+$/.test(block.id ?? ''), `${path}.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
  assertValid(isObject(block.input), `${path}.input: Input should be a valid dictionary`);
  checkToolName(block.name, path);
}

export function getBlocks(content: Json, path = 'content'): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : expectArray(content, path);
}

function checkMessages(messages: Json[], model: MockModel): void {
  assertValid(messages.length > 0, 'messages: at least one message is required');
  const usedIds = new Set<string>();
  let awaited: string[] = [];
  const unanswered = 'tool_use ids were found without tool_result blocks immediately after';
  for (const [index, message] of messages.entries()) {
    const path = `messages.${index}`;
    checkFields(message, path, 'role content');
    assertValid(['user', 'assistant'].includes(message.role), `${path}.role: Input should be 'user' or 'assistant'`);
    assertValid(message.content?.length > 0, `${path}: all messages must have non-empty content`);
    const blocks = getBlocks(message.content, path);
    for (const block of blocks) checkBlock(block, message.role, `${path}.content`);
    const leading = blocks.slice(0, awaited.length).map((block) => block.tool_use_id);
    assertValid(
      awaited.every((id) => leading.includes(id)),
      `${path}: ${unanswered}`,
    );
    assertValid(
      blocks.slice(awaited.length).every((block) => block.type !== 'tool_result'),
      `${path}: unexpected tool_use_id`,
    );
    awaited = blocks.filter((block) => block.type === 'tool_use').map((block) => block.id);
    for (const id of awaited) {
      assertValid(!usedIds.has(id), `${path}: tool_use ids must be unique`);
      usedIds.add(id);
    }
  }
  assertValid(awaited.length === 0, `messages: ${unanswered}`);
  assertValid(
    model.prefill || messages.at(-1).role === 'user',
    'This model does not support assistant message prefill.',
  );
}

function checkTools(tools: Json[]): void {
  for (const [index, tool] of tools.entries()) {
    const path = `tools.${index}`;
    checkFields(tool, path, 'name description input_schema cache_control');
    checkToolName(tool.name, path);
    const schema = tool.input_schema;
    assertValid(schema?.type === 'object', `${path}.input_schema.type: Input should be 'object'`);
    assertValid(
      !['oneOf', 'allOf', 'anyOf'].some((key) => key in schema),
      `${path}: input_schema does not support oneOf, allOf, or anyOf at the top level`,
    );
    assertValid(
      Object.keys(schema.properties ?? {}).every((key) => /^[a-zA-Z0-9_.-]{1,64}$/.test(key)),
      `${path}.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`,
    );
  }
  assertValid(new Set(tools.map((tool) => tool.name)).size === tools.length, 'tools: Tool names must be unique.');
}

function checkOptions(body: Json, model: MockModel): void {
  const { max_tokens: maxTokens, stop_sequences: stops = [], tool_choice: choice, thinking } = body;
  assertValid(Number.isInteger(maxTokens) && maxTokens >= 1, 'max_tokens: Input should be an integer, at least 1');
  assertValid(
    maxTokens <= model.maxTokens,
    `max_tokens: ${maxTokens} > ${model.maxTokens}, the maximum for ${model.id}`,
  );
  assertValid(
    expectArray(stops, 'stop_sequences').every((stop) => VISIBLE.test(stop)),
    'each stop sequence must contain non-whitespace',
  );
  assertValid(stops.join('').length <= 2500, 'stop_sequences: at most 2500 characters in all');
  if (body.metadata !== undefined) checkFields(body.metadata, 'metadata', 'user_id');
  if (choice !== undefined) {
    checkFields(choice, 'tool_choice', 'type name disable_parallel_tool_use');
    assertValid(body.tools?.length > 0, 'tool_choice may only be specified while providing tools');
    const allowed = model.forcedTool ? ['auto', 'none', 'any', 'tool'] : ['auto', 'none'];
    assertValid(allowed.includes(choice.type), `tool_choice: type "${choice.type}" is not supported for this model`);
  }
  if (thinking !== undefined) {
    const allowed = [model.thinkingOff, model.prefill ? 'enabled' : 'adaptive'];
    assertValid(
      thinking?.type && allowed.includes(thinking.type),
      `"thinking.type.${thinking?.type}" is not supported for this model`,
    );
  }
  assertValid(model.effort || !body.output_config?.effort, 'This model does not support the effort parameter.');
}

/** Throws `BadRequest` for whatever the Messages API answers with a 400. */
export function checkRequest(body: Json, model: MockModel, inputTokens: number): void {
  assertValid(isWellFormed(body), 'The request body is not valid JSON: no low surrogate in string');
  checkFields(
    body,
    'body',
    'model max_tokens messages system stop_sequences stream thinking output_config tools tool_choice metadata cache_control',
  );
  if (body.system !== undefined && body.system !== '') {
    for (const block of getBlocks(body.system, 'system')) checkText(block, 'system');
  }
  checkMessages(expectArray(body.messages, 'messages'), model);
  if (body.tools !== undefined) checkTools(expectArray(body.tools, 'tools'));
  checkOptions(body, model);
  assertValid(inputTokens <= model.window, `prompt is too long: ${inputTokens} tokens > ${model.window} maximum`);
}
