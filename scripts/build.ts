import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';
import { toListing } from './listing.ts';
import { buildThirdPartyNotices } from './notices.ts';
import { buildParserWorker } from './parserWorker.ts';
import { exitWithError } from './run.ts';

const { values: options } = parseArgs({
  options: { debug: { type: 'boolean', default: false }, out: { type: 'string', default: 'dist' } },
});

const shared = {
  bundle: true,
  minify: !options.debug,
  metafile: true,
  logLevel: 'warning',
  legalComments: 'none',
  sourcemap: options.debug && 'inline',
} satisfies esbuild.BuildOptions;

const forNode = {
  ...shared,
  platform: 'node',
  // The editor runs these bundles on its own Node.
  target: 'node22',
  // jsonc-parser's UMD entry hides its requires from the bundler.
  mainFields: ['module', 'main'],
} satisfies esbuild.BuildOptions;

/** esbuild would copy the editor's whole API for each of these, which slows every part's loading. */
const EDITOR_IMPORT = /\bimport\s*\*\s*as ([\w$]+) from\s*"vscode"/g;

/**
 * The part for a lazily imported CommonJS module has its `module.exports` as the default export, and no named ones.
 * Such a part exports that object itself, from which the importer's interop takes the names as Node would.
 */
function getInteropFooter({ inputs, outputs }: esbuild.Metafile, outputPath: string): string {
  const [, output] = Object.entries(outputs).find(([name]) => path.resolve(name) === outputPath) ?? [];
  const isCommonJs = output?.entryPoint !== undefined && inputs[output.entryPoint]?.format === 'cjs';
  return isCommonJs ? 'module.exports = module.exports.default;' : '';
}

/**
 * Each `import()` becomes a file of its own, so activation never reads the SDKs. esbuild splits
 * only ES modules and the extension host wants CommonJS, hence the second pass.
 */
async function buildExtension(): Promise<esbuild.Metafile> {
  const { outputFiles, metafile } = await esbuild.build({
    ...forNode,
    entryPoints: ['src/extension.ts'],
    external: ['vscode'],
    alias: { '@modelcontextprotocol/client/_shims': './scripts/mcpClientShims.ts' },
    format: 'esm',
    splitting: true,
    chunkNames: 'parts/[name]-[hash]',
    outdir: options.out,
    write: false,
  });
  await mkdir(path.join(options.out, 'parts'), { recursive: true });
  await Promise.all(
    outputFiles.map(async (file) => {
      const { code } = await esbuild.transform(file.text.replaceAll(EDITOR_IMPORT, 'const $1 = require("vscode")'), {
        format: 'cjs',
        target: forNode.target,
        minify: shared.minify,
        sourcemap: shared.sourcemap,
        supported: { 'dynamic-import': false },
        footer: getInteropFooter(metafile, file.path),
      });
      await writeFile(file.path, code);
    }),
  );
  return metafile;
}

async function buildServer(): Promise<esbuild.Metafile[]> {
  const outfile = path.join(options.out, 'server.js');
  const { define, metafile } = buildParserWorker(options.debug ? 1 : 9);
  const entryPoints = ['src/research-server/main.ts'];
  return [(await esbuild.build({ ...forNode, entryPoints, format: 'cjs', outfile, define })).metafile, metafile];
}

async function buildPages(): Promise<esbuild.Metafile> {
  const { metafile } = await esbuild.build({
    ...shared,
    entryPoints: { webview: 'src/webview/main.tsx' },
    format: 'iife',
    target: 'es2023',
    loader: { '.ttf': 'file' },
    outdir: options.out,
  });
  return metafile;
}

// Only `dist` is known to hold nothing but an earlier build.
if (path.resolve(options.out) === path.resolve('dist')) await rm(options.out, { recursive: true, force: true });
await mkdir(options.out, { recursive: true });
if ((await readdir(options.out)).length > 0)
  exitWithError(`${options.out} is not empty. Give --out a new or empty folder.`);

const bundles = await Promise.all([buildExtension(), buildServer(), buildPages()]);
await writeFile(path.join(options.out, 'ThirdPartyNotices.txt'), await buildThirdPartyNotices(bundles.flat()));
await writeFile(path.join(options.out, 'README.md'), toListing(await readFile('README.md', 'utf8')));
