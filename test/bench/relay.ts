// A minimal client in the extension host: no SDK, no checks, no consent and no records.
// Its times show how much of a figure is not Precis's own.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export class Relay {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<string, PromiseWithResolvers<any>>();

  constructor({ command, args }: { command: string; args: string[] }, generate: (prompt: string) => Promise<string>) {
    this.#child = spawn(command, args, { env: {} });
    createInterface(this.#child.stdout).on('line', async (line) => {
      const { id, method, params, result, error } = JSON.parse(line);
      if (error) this.#waiting.get(id)!.reject(new Error(error.message));
      else if (!method) this.#waiting.get(id)!.resolve(result);
      else {
        // The server refuses an answer that is not the mock's.
        const text = await generate(params.messages[0].content.text).catch(() => '');
        this.#send({ id, result: { role: 'assistant', model: 'relayed', content: { type: 'text', text } } });
      }
    });
  }

  async listTools(): Promise<void> {
    const clientInfo = { name: 'relay', version: '1' };
    await this.#ask('initialize', { protocolVersion: '2025-11-25', capabilities: { sampling: {} }, clientInfo });
    this.#send({ method: 'notifications/initialized' });
    await this.#ask('tools/list', {});
  }

  async sample(load: object): Promise<string> {
    return (await this.#ask('tools/call', { name: 'sample', arguments: load })).content[0].text;
  }

  async stop(): Promise<void> {
    this.#child.kill();
    await once(this.#child, 'exit');
  }

  #ask(method: string, params: object): Promise<any> {
    const answer = Promise.withResolvers();
    this.#waiting.set(method, answer);
    this.#send({ id: method, method, params });
    return answer.promise;
  }

  #send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }
}
