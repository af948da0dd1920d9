import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { parseTopic } from '../../common/topic.ts';
import { depthSchema, reportSchema } from '../../report/schema.ts';
import { REPORT_TOOLS } from '../../report/tools.ts';
import { checkReport } from '../citations/checkReport.ts';
import { startFollowUp, startResearch } from '../workflow/workflow.ts';
import { resolveRequestLanguage } from '../retrieval/query/requestLanguage.ts';
import { documentsInput, READ_ONLY_ANNOTATIONS, requestLanguageInputs, sourceInputs } from './inputs.ts';
import { catchToolErrors, createReportResult } from './results.ts';
import { runWorkflow, type ToolSession } from './runWorkflow.ts';

export function registerReportTools(server: McpServer, session: ToolSession): void {
  const report = reportSchema.describe(`The structured result of ${REPORT_TOOLS.research}.`);

  server.registerTool(
    REPORT_TOOLS.research,
    {
      title: 'Research and summarize',
      description:
        "Researches a topic or a question and returns a report with checked citations. The client's model writes it, " +
        'through sampling. A client without sampling gets the best passages verbatim.',
      inputSchema: z.object({
        topic: z.string().describe('A subject, a question or the URL of a Wikipedia article.'),
        ...requestLanguageInputs,
        depth: depthSchema
          .default('brief')
          .describe(
            '"excerpts" sends no sampling request, "brief" one (up to three if the model searches), and "deep" several.',
          ),
        ...sourceInputs,
      }),
      outputSchema: reportSchema,
      annotations: READ_ONLY_ANNOTATIONS,
    },
    (input, context) =>
      catchToolErrors(() => {
        const topic = parseTopic(input.topic);
        const researchInput = { ...input, topic, ...resolveRequestLanguage(topic, input.language, input.locale) };
        return runWorkflow(
          session,
          context,
          researchInput,
          (workflow) => startResearch(workflow, researchInput),
          researchInput,
        );
      }),
  );

  server.registerTool(
    REPORT_TOOLS.followUp,
    {
      title: 'Ask a follow-up question',
      description: 'Answers a further question about a report from fresh passages, and returns the longer report.',
      inputSchema: z.object({ report, question: z.string(), documents: documentsInput }),
      outputSchema: reportSchema,
      annotations: READ_ONLY_ANNOTATIONS,
    },
    (input, context) =>
      catchToolErrors(() => {
        const followUp = { report: input.report, question: parseTopic(input.question) };
        const { topic, source, include } = input.report;
        const args = { topic, source, include, documents: input.documents, followUp };
        return runWorkflow(session, context, args, (workflow) =>
          startFollowUp(workflow, input.report, followUp.question),
        );
      }),
  );

  server.registerTool(
    REPORT_TOOLS.check,
    {
      title: 'Check citations',
      description:
        'Flags the sentences of a report that cite nothing, or whose values, names, quotations or wording differ from ' +
        'the passages that they cite. It checks wording, not truth, and does not use sampling.',
      inputSchema: z.object({ report }),
      outputSchema: reportSchema,
      annotations: { ...READ_ONLY_ANNOTATIONS, openWorldHint: false },
    },
    (input) => catchToolErrors(async () => createReportResult(checkReport(input.report))),
  );
}
