import { isObject } from '../../common/json.ts';
import {
  ENVELOPE_LENGTH,
  type InboundMessage,
  INVALID_REQUEST,
  MAX_MESSAGE_BYTES,
  MEGABYTE,
  parseMessages,
  readEnvelope,
  rejectMessage,
} from '../../common/jsonRpc.ts';
import { removeNullFields } from '../../common/protocolNulls.ts';

export const TOO_LARGE_CAUSE = `the message exceeds the limit of ${MAX_MESSAGE_BYTES / MEGABYTE} MB. Send less text.`;

/** No parameter of this server's tools is nullable, so a `null` argument is an omitted one. */
export function parseClientMessages(json: string): InboundMessage[] {
  return parseMessages(json).map((inbound) => {
    const { message } = inbound;
    if (!message || !('method' in message) || !isObject(message.params?.arguments)) return inbound;
    const params = { ...message.params, arguments: removeNullFields(message.params.arguments) };
    return { message: { ...message, params } };
  });
}

/** Keeps both ends of a message past `MAX_MESSAGE_BYTES`, since its `id` may be at either. */
export class OversizedMessage {
  readonly #head: string;
  #tail: Buffer = Buffer.alloc(0);

  constructor(chunks: readonly Buffer[]) {
    this.#head = Buffer.concat(chunks, ENVELOPE_LENGTH).toString();
    for (const chunk of chunks) this.append(chunk);
  }

  append(chunk: Buffer): void {
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(-ENVELOPE_LENGTH)]).subarray(-ENVELOPE_LENGTH);
  }

  reject(): InboundMessage {
    return rejectMessage(readEnvelope(this.#head, this.#tail.toString()), INVALID_REQUEST, TOO_LARGE_CAUSE);
  }
}
