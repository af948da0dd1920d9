import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Anthropic } from '@anthropic-ai/sdk';
import * as z from 'zod';
import { writeAtomically } from '../../common/atomicFile.ts';
import type { ClaudeClient } from '../client.ts';
import { lacksModelsApi } from '../errors.ts';
import type { ModelListing, ThinkingOff } from './modelTable.ts';

const TIMEOUT_MS = 10_000;
const MAX_MODELS = 1000;

const listingSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  line: z.string().optional(),
  thinkingOff: z.enum(['disabled', 'between_tools', 'never']).optional(),
  takesEffort: z.boolean().optional(),
  maxInputTokens: z.int().positive().optional(),
  maxOutputTokens: z.int().positive().optional(),
  retiresAt: z.number().optional(),
});

const snapshotSchema = z.object({ version: z.literal(1), fetchedAt: z.number(), listings: z.array(listingSchema) });

/** The cached models of one base URL. Empty `listings` mean that it has no Models API. */
export type CatalogSnapshot = z.infer<typeof snapshotSchema>;

function getThinkingOff(types: Partial<Anthropic.ThinkingTypes> | undefined): ThinkingOff | undefined {
  if (!types?.disabled) return undefined;
  if (types.disabled.supported) return 'disabled';
  return types.between_tools?.supported ? 'between_tools' : 'never';
}

function parseListing(info: Anthropic.ModelInfo): ModelListing | undefined {
  const capabilities: Partial<Anthropic.ModelCapabilities> = info.capabilities ?? {};
  return listingSchema.safeParse({
    id: info.id,
    name: info.display_name || undefined,
    line: info.line ?? undefined,
    thinkingOff: getThinkingOff(capabilities.thinking?.types),
    takesEffort: capabilities.effort?.supported,
    maxInputTokens: info.max_input_tokens || undefined,
    maxOutputTokens: info.max_tokens || undefined,
    retiresAt: info.lifecycle === 'retired' ? 0 : Date.parse(info.retires_at ?? '') || undefined,
  }).data;
}

export async function fetchSnapshot(client: ClaudeClient): Promise<CatalogSnapshot> {
  const listings: (ModelListing | undefined)[] = [];
  try {
    for await (const info of client.models.list({ limit: MAX_MODELS }, { signal: AbortSignal.timeout(TIMEOUT_MS) })) {
      if (listings.push(parseListing(info)) >= MAX_MODELS) break;
    }
  } catch (error) {
    if (!lacksModelsApi(error)) throw error;
  }
  return { version: 1, fetchedAt: Date.now(), listings: listings.filter((listing) => listing !== undefined) };
}

export function getSnapshotPath(storageDir: string, { baseURL }: ClaudeClient): string {
  return path.join(storageDir, 'models', `${createHash('sha256').update(baseURL).digest('hex').slice(0, 32)}.json`);
}

/** Resolves to `undefined` for an unreadable cache file, which is then fetched again. */
export function readSnapshot(file: string): Promise<CatalogSnapshot | undefined> {
  return readFile(file, 'utf8')
    .then((text) => snapshotSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
}

/** Ignores write errors, which only cause a cache miss in the next window. */
export function writeSnapshot(file: string, snapshot: CatalogSnapshot): Promise<void> {
  return writeAtomically(file, JSON.stringify(snapshot)).catch(() => undefined);
}
