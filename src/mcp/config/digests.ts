// These digests are stored in grants, blocks and approvals. Their key names are a stored format: changing one voids those.
import { computeDigest } from '../json.ts';
import type { InputDefinition, TransportConfig, StdioConfig } from './definition.ts';

function serializeTransport(config: TransportConfig): object {
  return config.type === 'stdio'
    ? { ...serializeCommand(config), type: config.type }
    : { type: config.type, url: config.url, headers: config.headers, oauth: config.oauth };
}

function serializeCommand(config: StdioConfig): object {
  return { command: config.command, args: config.args, env: config.env, envFile: config.envFile, cwd: config.cwd };
}

function serializeInput(input: InputDefinition): object {
  return {
    id: input.id,
    type: input.type,
    description: input.description,
    default: input.default,
    password: input.password,
    options: input.options.map((option) => ({ label: option.label, value: option.value })),
  };
}

export function computeDefinitionDigest(config: StdioConfig): string {
  return computeDigest(serializeCommand(config));
}

export function computeIdentityDigest(config: StdioConfig, sourceId: string): string {
  return computeDigest([serializeTransport(config), sourceId]);
}

export function computeApprovalDigest(config: TransportConfig, inputs: readonly InputDefinition[]): string {
  return computeDigest([serializeTransport(config), inputs.map(serializeInput)]);
}
