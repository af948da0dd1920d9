import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { isObject } from '../common/json.ts';
import { writeAtomically } from '../common/atomicFile.ts';
import type { ServerDefinition } from './config/definition.ts';
import type { SecretStore, ServerHost } from './host.ts';
import { computeDigest, parseJson } from './json.ts';

const FORMAT_VERSION = 1;

type StoredDefinition = Pick<ServerDefinition, 'source' | 'key' | 'inputs'>;

export interface StoredValue {
  read(): Promise<string | undefined>;
  write(value: string): Promise<void>;
}

/**
 * The persisted state of one server. Each value has its own file or secret, so windows never
 * overwrite each other's values. All user input goes to secret storage.
 */
export class ServerStateStore {
  readonly #directory: string;
  readonly #secrets: SecretStore;
  readonly #definition: StoredDefinition;
  readonly #server: string;

  constructor(host: Pick<ServerHost, 'storageDirectory' | 'secrets'>, definition: StoredDefinition) {
    this.#directory = host.storageDirectory;
    this.#secrets = host.secrets;
    this.#definition = definition;
    this.#server = computeDigest([definition.source.id, definition.key]);
  }

  /** The digest of the config that the user approved. */
  openApproval(): StoredValue {
    return this.#openFile(`${this.#server}.approval`);
  }

  openEra(identity: string): StoredValue {
    return this.#openFile(`${computeDigest(identity)}.era`);
  }

  openInput(id: string): StoredValue {
    return this.#openSecret(this.#getInputKey(id));
  }

  /** The key holds a digest of `url`: secret storage keys are not encrypted, and a URL may contain an API key. */
  openOAuthValue(url: string, part: 'client' | 'tokens'): StoredValue {
    return this.#openSecret(buildSecretKey(this.#server, part, computeDigest(url)));
  }

  openLastArguments(tool: string): StoredValue {
    return this.#openSecret(buildSecretKey(this.#server, 'arguments', tool));
  }

  async deleteSecrets(): Promise<void> {
    const shared = new Set(this.#definition.inputs.map(({ id }) => this.#getInputKey(id)));
    const keys = await this.#secrets.keys();
    const own = keys.filter((key) => key.startsWith(buildSecretKey(this.#server)) || shared.has(key));
    await Promise.all(own.map(async (key) => this.#secrets.delete(key)));
  }

  /** A file's servers share its inputs. Settings declare none, so there each server has its own. */
  #getInputKey(id: string): string {
    const { source } = this.#definition;
    return buildSecretKey(source.kind === 'settings' ? this.#server : computeDigest(source.id), 'input', id);
  }

  #openSecret(key: string): StoredValue {
    return { read: async () => this.#secrets.get(key), write: async (value) => this.#secrets.store(key, value) };
  }

  #openFile(name: string): StoredValue {
    const file = path.join(this.#directory, `${name}.json`);
    return {
      async read() {
        const saved = parseJson(await readFile(file, 'utf8').catch(() => ''));
        return isObject(saved) && saved.format === FORMAT_VERSION && typeof saved.value === 'string'
          ? saved.value
          : undefined;
      },
      write: (value) => writeAtomically(file, JSON.stringify({ format: FORMAT_VERSION, value })),
    };
  }
}

function buildSecretKey(...parts: string[]): string {
  return ['mcp', FORMAT_VERSION, ...parts].join('/');
}
