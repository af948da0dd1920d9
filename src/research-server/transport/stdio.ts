import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import { type InboundMessage, INVALID_REQUEST, MAX_MESSAGE_BYTES } from '../../common/jsonRpc.ts';
import { readLines } from '../../common/lines.ts';
import { getErrorMessage } from '../../common/errors.ts';
import { OversizedMessage, parseClientMessages, TOO_LARGE_CAUSE } from './inbound.ts';

/** Replaces the SDK's transport, which drops a message with a `null` field and closes on an oversized one. */
export class StdioTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  #isClosed = false;

  async start(): Promise<void> {
    process.stdout.on('error', () => void this.close());
    void this.#readInput()
      .catch((error: unknown) => {
        if (!this.#isClosed) console.error(`Cannot read stdin: ${getErrorMessage(error)}`);
      })
      .finally(() => this.close());
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      process.stdout.write(`${JSON.stringify(message)}\n`, (error) => (error ? reject(error) : resolve()));
    });
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    process.stdin.destroy();
    this.onclose?.();
  }

  #readInput(): Promise<void> {
    let oversized: OversizedMessage | undefined;
    return readLines(process.stdin, {
      maxBytes: MAX_MESSAGE_BYTES,
      onLine: (line) => {
        for (const inbound of parseClientMessages(line.toString())) this.#dispatch(inbound);
      },
      onOverflow: (chunks) => void (oversized = new OversizedMessage(chunks)),
      onSkippedChunk: (chunk) => oversized?.append(chunk),
      onSkippedLineEnd: () => {
        console.error(`A message was refused: ${TOO_LARGE_CAUSE}`);
        const inbound = oversized?.reject() ?? {};
        if (inbound.message ?? inbound.reply) this.#dispatch(inbound);
        else this.#sendReply({ jsonrpc: '2.0', error: { code: INVALID_REQUEST, message: TOO_LARGE_CAUSE } });
      },
    });
  }

  #dispatch({ message, reply }: InboundMessage): void {
    if (message) this.onmessage?.(message);
    if (reply) this.#sendReply(reply);
  }

  #sendReply(reply: JSONRPCMessage): void {
    this.send(reply).catch(() => this.close());
  }
}
