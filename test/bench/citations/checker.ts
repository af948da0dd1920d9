import type { Report, ReportSection } from '../../../src/report/schema.ts';
import { bundleServer, launchServer } from '../../research-server/launch.ts';

export const formatPercent = (rate: number): string => `${(rate * 100).toFixed(1)}%`;

/** Starts the research server, or the bundle `serverFile`. `check` returns a report's first section, checked. */
export async function startChecker(serverFile?: string) {
  const bundle = serverFile ? { file: serverFile, remove: () => {} } : bundleServer();
  // `check_citations` never contacts the wiki.
  const client = await launchServer(bundle.file, 'http://127.0.0.1:9');
  return {
    async check(report: Report): Promise<ReportSection> {
      const result = await client.call('check_citations', { report });
      if (result.isError) throw new Error(result.text);
      return result.report.sections[0];
    },
    async close(): Promise<void> {
      await client.close();
      bundle.remove();
    },
  };
}
