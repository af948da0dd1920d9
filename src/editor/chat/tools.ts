import * as vscode from 'vscode';
import { listSourceNames } from '../../report/sourceNames.ts';
import { toAbortSignal } from '../cancellation.ts';
import { toRejection } from '../commands.ts';
import { confirmExternalAccess } from '../research/collection/confirmation.ts';
import type { ResearchServices } from '../research/index.ts';
import { exportMarkdown } from '../research/reportActions.ts';
import { formatSourceNames } from '../research/sources.ts';
import { parseEditorRequest } from '../research/topicInput.ts';
import { searchReportsForAgent } from './searchReports.ts';

type ChatToolInput = Readonly<Record<string, unknown>>;

function createChatTool(
  prepare: (input: ChatToolInput) => vscode.PreparedToolInvocation,
  run: (input: ChatToolInput, signal: AbortSignal) => Promise<string>,
): vscode.LanguageModelTool<ChatToolInput> {
  return {
    prepareInvocation: ({ input }) => prepare(input),
    invoke: async ({ input }, token) => {
      try {
        return new vscode.LanguageModelToolResult([
          new vscode.LanguageModelTextPart(await run(input, toAbortSignal(token))),
        ]);
      } catch (error) {
        throw toRejection(error);
      }
    },
  };
}

/** Workspace research shows the agent private text. `confirmExternalAccess` covers URLs and research sources. */
function buildSourceConfirmation(input: ChatToolInput): vscode.LanguageModelToolConfirmationMessages | undefined {
  try {
    const { topic, source } = parseEditorRequest(input);
    if (!listSourceNames(source).includes('workspace')) return undefined;
    const text = vscode.l10n.t(
      'Search {0} for “{1}”, and give the passages to the agent?',
      formatSourceNames(source),
      topic,
    );
    return { title: vscode.l10n.t('Research with Precis'), message: new vscode.MarkdownString().appendText(text) };
  } catch {
    // The invocation reports the invalid argument.
    return undefined;
  }
}

/** Registers the language model tools that research, under the usual approval and budget, and search reports. */
export function registerChatTools(context: vscode.ExtensionContext, services: ResearchServices): void {
  // Some forks of the editor have no chat.
  if (typeof vscode.lm?.registerTool !== 'function') return;
  const research = createChatTool(
    (input) => ({
      invocationMessage: vscode.l10n.t('Researching with Precis'),
      confirmationMessages: buildSourceConfirmation(input),
    }),
    async (input, signal) => {
      const request = parseEditorRequest(input);
      await confirmExternalAccess(request, 'agent');
      signal.throwIfAborted();
      const { report, partialResultError, saveError } = await services.reportPanels.research(request, signal);
      signal.throwIfAborted();
      const causes = [partialResultError, saveError].flatMap((error) => (error ? toRejection(error).message : []));
      return [...causes, await exportMarkdown(report, false)].join('\n\n');
    },
  );
  const searchReports = createChatTool(
    () => ({ invocationMessage: vscode.l10n.t('Searching saved reports') }),
    ({ query }, signal) => searchReportsForAgent(services, typeof query === 'string' ? query : '', signal),
  );
  context.subscriptions.push(
    vscode.lm.registerTool('precis_research', research),
    vscode.lm.registerTool('precis_searchReports', searchReports),
  );
}
