import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';

export type Settings = Record<string, unknown>;

const ADDRESSES = ['precis.claude.baseUrl', 'precis.wikipedia.url'];

/** Keeps the editor off the network, and other views and pop-ups out of the way. */
export const QUIET_SETTINGS: Settings = {
  'telemetry.telemetryLevel': 'off',
  'remote.autoForwardPorts': false,
  'workbench.enableExperiments': false,
  'json.schemaDownload.enable': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.settings.enableNaturalLanguageSearch': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'chat.disableAIFeatures': true,
  'security.workspace.trust.startupPrompt': 'never',
};

/** No test may reach Claude or Wikipedia, so neither address may be outside loopback, or reset to its default. */
export function assertLoopback(settings: Settings): void {
  for (const name of ADDRESSES.filter((address) => address in settings)) {
    if (!/^https?:\/\/127\.0\.0\.1:\d+(\/|$)/.test(String(settings[name]))) {
      throw new Error(`${name} must be on 127.0.0.1 in a test, not ${String(settings[name])}.`);
    }
  }
}

/** Where both addresses point when a test gives none: a server that refuses everything. */
export async function startRejectingServer() {
  const server = createServer((_request, response) => response.writeHead(403).end('This test gave no address.'));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { settings: Object.fromEntries(ADDRESSES.map((name) => [name, url])), close: () => void server.close() };
}

/** Relative path to content; anything but a string or bytes is written as JSON. */
export async function writeFiles(directory: string, files: Record<string, unknown>): Promise<void> {
  await mkdir(directory, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    await mkdir(path.dirname(file), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    await writeFile(file, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** An empty language pack: the workbench stays in English, and extensions load their own translations. */
export function languagePackFiles(userData: string, locale: string): Record<string, unknown> {
  const translations = { vscode: path.join(userData, 'no-translations.json') };
  return {
    'no-translations.json': { contents: {} },
    'languagepacks.json': {
      [locale]: {
        hash: 'empty',
        label: locale,
        extensions: [{ extensionIdentifier: { id: 'precis-tests.driver' } }],
        translations,
      },
    },
  };
}
