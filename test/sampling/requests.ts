import type { SamplingSettings } from '../../src/sampling/service.ts';

export const SERVER = { name: 'writer', identity: 'writer-1' };

export const SETTINGS: SamplingSettings = {
  model: 'auto',
  serverModels: {},
  allowExpensiveModels: false,
  dailyBudget: 5,
  requestsPerMinute: 60,
  maxTokens: 8192,
  maxInFlight: 16,
  maxToolTurns: 25,
};

export const createText = (value: string) => ({ type: 'text' as const, text: value });
export const createUserMessage = (...content: object[]) => ({ role: 'user', content });
export const createAssistantMessage = (...content: object[]) => ({ role: 'assistant', content });
export const createToolUse = (id: string, name = 'look', input = {}) => ({ type: 'tool_use', id, name, input });
export const createToolResult = (toolUseId: string, ...content: object[]) => ({
  type: 'tool_result',
  toolUseId,
  content,
});
export const createTool = (name: string, schema = {}) => ({ name, inputSchema: { type: 'object', ...schema } });

export function createParams(words = 'Hello', more: object = {}) {
  return { messages: [{ role: 'user', content: createText(words) }], maxTokens: 100, ...more };
}

export function createConversation(...messages: object[]) {
  return createParams('', { messages });
}

/** The header of an image of this size, which is all that Precis and the mock read. */
export function createImageBytes(format: 'png' | 'gif' | 'jpeg' | 'webp', width = 1, height = 1): Buffer {
  const toBigEndianHex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');
  const toLittleEndianHex = (value: number, digits: number) =>
    toBigEndianHex(value, digits).match(/../g)!.toReversed().join('');
  const hex = {
    png: `89504e470d0a1a0a0000000d49484452${toBigEndianHex(width, 8)}${toBigEndianHex(height, 8)}0802000000`,
    gif: `474946383961${toLittleEndianHex(width, 4)}${toLittleEndianHex(height, 4)}000000`,
    jpeg: `ffd8ffe000040000ffffc0000b08${toBigEndianHex(height, 4)}${toBigEndianHex(width, 4)}01011100`,
    webp: `524946461600000057454250565038580a00000000000000${toLittleEndianHex(width - 1, 6)}${toLittleEndianHex(height - 1, 6)}`,
  };
  return Buffer.from(hex[format], 'hex');
}

export function createImage(bytes = createImageBytes('png'), mimeType = 'image/png') {
  return { type: 'image', mimeType, data: bytes.toString('base64') };
}
