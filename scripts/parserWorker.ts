import path from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import * as esbuild from 'esbuild';

interface ParserWorkerBuild {
  /** For the `define` option of the server's build. */
  readonly define: Record<string, string>;
  readonly metafile: esbuild.Metafile;
}

/**
 * Bundles the PDF, Word and HTML parsers into a compressed string for the server's single file.
 * V8 skips a string many times faster than it pre-parses the same code. `quality` is Brotli's, from 0 to 11.
 */
export function buildParserWorker(quality: number): ParserWorkerBuild {
  const { outputFiles, metafile } = esbuild.buildSync({
    absWorkingDir: path.join(import.meta.dirname, '..'),
    entryPoints: ['src/research-server/parsers/isolation/worker.ts'],
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
    platform: 'node',
    target: 'node22',
    legalComments: 'none',
    logOverride: { 'empty-import-meta': 'silent' },
    // Image decoders and a canvas are needed only to render a page.
    external: ['#pdfjs-decoders', 'canvas'],
  });
  const params = { [constants.BROTLI_PARAM_QUALITY]: quality };
  const bundle = brotliCompressSync(outputFiles[0]?.contents ?? '', { params }).toString('base64');
  return { define: { PARSER_WORKER_BUNDLE: JSON.stringify(bundle), 'import.meta.url': '""' }, metafile };
}
