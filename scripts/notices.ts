import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_DIRECTORY = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|notice|copying)/i;
/** The licences of the code that a package embeds, by package name. */
const EMBEDDED_LICENCES: Record<string, string[]> = {
  unpdf: ['dist/licenses/LICENSE_PDFJS', 'dist/licenses/LICENSE_BROTLI'],
};
/** For the table in src/report/simplifyHan.ts. */
const CLDR_NOTICE =
  'Unicode CLDR (Traditional to Simplified Chinese mappings)\nCopyright © Unicode, Inc.\nLicence: Unicode-3.0\nhttps://www.unicode.org/license.txt';

interface PackageManifest {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly homepage?: string;
}

async function buildNotice(directory: string): Promise<string> {
  const read = (file: string): Promise<string> => readFile(path.join(directory, file), 'utf8');
  const { name, version, license, homepage } = JSON.parse(await read('package.json')) as PackageManifest;
  const files = (await readdir(directory)).filter((file) => LEGAL_FILE.test(file));
  const texts = await Promise.all([...files, ...(EMBEDDED_LICENCES[name] ?? [])].map(read));
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, but states no licence.`);
  return [`${name} ${version}`, license && `Licence: ${license}`, homepage, ...texts.map((text) => `\n${text.trim()}`)]
    .filter(Boolean)
    .join('\n');
}

/** The licence of every package that has code or a font in the bundles. */
export async function buildThirdPartyNotices(bundles: readonly Metafile[]): Promise<string> {
  const directories = bundles
    .flatMap((bundle) => Object.values(bundle.outputs))
    .flatMap((output) => Object.entries(output.inputs))
    .flatMap(([file, { bytesInOutput }]) => (bytesInOutput > 0 && PACKAGE_DIRECTORY.exec(file)?.[0]) || []);
  const notices = await Promise.all([...new Set(directories)].sort().map(buildNotice));
  return `${['Precis includes the software below, each under its own licence.', ...notices, CLDR_NOTICE].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
