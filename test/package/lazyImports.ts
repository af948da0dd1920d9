import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../support/tools.ts';

/** The target of each `import()` in `src`, by the step of `browser/lazyImports.spec.ts` that runs it from the package. */
export const LAZY_IMPORTS = {
  setApiKey: ['claude/keyCheck.ts'],
  startWithEnvFile: ['editor/servers/feature.ts', 'mcp/connection.ts', 'dotenv'],
  callRemoteServer: ['mcp/transport/http/connect.ts'],
  answerElicitation: ['editor/servers/forms/elicitation.ts'],
  readResourceTemplate: ['editor/servers/forms/form.ts', 'forms/fields.ts', 'forms/uriTemplate.ts'],
  reviewSampling: [
    'sampling/budget/ledgerEntry.ts',
    'sampling/pipeline.ts',
    'claude/provider.ts',
    'claude/session.ts',
    'editor/sampling/requestPanel.ts',
  ],
  research: ['editor/research/reportPanel.ts', 'research/researcher.ts', 'research/reportFile.ts', 'undici'],
  renameReport: ['research/reportLock.ts'],
  exportReport: ['report/render/exportMarkdown.ts', 'report/render/exportHtml.ts'],
  researchWorkspace: ['dispatch', 'html', 'pdf', 'docx'].map((name) => `research-server/parsers/${name}.ts`),
  researchToolSource: ['editor/research/collection/addSource.ts', 'editor/research/collection/collector.ts'],
};

/** Returns package names, and paths relative to `src`. An argument that is not a literal is returned as written. */
export function findLazyImports(): Set<string> {
  const sourceDirectory = path.join(projectRoot, 'src');
  const targets = globSync('**/*.{ts,tsx}', { cwd: sourceDirectory }).flatMap((file) =>
    Array.from(
      readFileSync(path.join(sourceDirectory, file), 'utf8').matchAll(/(?<!typeof |`)\bimport\(\s*'?([^')]+)/g),
      ([, target]) => (target.startsWith('.') ? path.join(path.dirname(file), target).replaceAll('\\', '/') : target),
    ),
  );
  return new Set(targets);
}
