import type { PageMessage } from './messages.ts';

interface EditorApi {
  postMessage(message: PageMessage): void;
  getState(): unknown;
  setState(state: unknown): void;
}

declare function acquireVsCodeApi(): EditorApi;

const editor = acquireVsCodeApi();

export function postToHost(message: PageMessage): void {
  editor.postMessage(message);
}

// The editor destroys a page when its tab is hidden. The UI state is persisted under
// `pageMemory`, beside the fields of the host's `restore`.
const PAGE_STATE_VERSION = 1;
const storedValues = (editor.getState() as { pageMemory?: Record<string, unknown> } | undefined)?.pageMemory;
const pageValues: Record<string, unknown> =
  storedValues?.version === PAGE_STATE_VERSION ? storedValues : { version: PAGE_STATE_VERSION };
let restore: unknown;

function persistState(): void {
  const isExtensible = restore === undefined || (typeof restore === 'object' && !Array.isArray(restore));
  editor.setState(isExtensible ? { ...(restore as object | undefined), pageMemory: pageValues } : restore);
}

export function setRestoreState(value: unknown): void {
  if (JSON.stringify(value) === JSON.stringify(restore)) return;
  restore = value;
  persistState();
}

export function getPageValue<T>(key: string): T | undefined {
  return pageValues[key] as T | undefined;
}

export function setPageValue(key: string, value: unknown): void {
  pageValues[key] = value;
  persistState();
}
