import type { ContentBlock } from '@modelcontextprotocol/client';
import * as vscode from 'vscode';
import { readExactField } from '../../common/exactJson.ts';
import type { ToolCall } from '../../common/requestContext.ts';
import type { RequestRecord } from '../../sampling/record.ts';
import type { PageBanner, ResultBlock, ResultPage } from '../../webview/messages.ts';
import { isCancellation } from '../cancellation.ts';
import { formatTime, formatInteger } from '../format.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { buildWaitingBanners } from '../sampling/approvalActions.ts';
import { summarizeRecord } from '../sampling/describe.ts';
import type { RequestNode } from '../sampling/logView.ts';
import type { LazySamplingService } from '../sampling/lazyService.ts';
import type { ServerHooks, CallResultContent } from '../servers/hooks.ts';
import { showError, localizeError } from '../notifications.ts';
import { createCommandAction } from '../userMessage.ts';
import { type ActionRegistry, createPanel, WebviewHost } from './webviewHost.ts';

const MAX_LISTED_REQUESTS = 200;

type ResultView = Parameters<ServerHooks['beginResult']>[0];

function toResultBlock(block: ContentBlock): ResultBlock {
  if (block.type === 'text') return { type: 'text', text: block.text };
  if (block.type === 'image' || block.type === 'audio')
    return { type: block.type, mimeType: block.mimeType, data: block.data };
  if (block.type === 'resource_link')
    return { type: 'resource', uri: block.uri, description: block.description ?? block.name };
  const { uri, mimeType = '' } = block.resource;
  if ('text' in block.resource) return { type: 'resource', uri, description: mimeType, text: block.resource.text };
  if (mimeType.startsWith('text/'))
    return {
      type: 'resource',
      uri,
      description: mimeType,
      text: Buffer.from(block.resource.blob, 'base64').toString(),
    };
  if (mimeType.startsWith('image/')) return { type: 'image', mimeType, data: block.resource.blob };
  const size = Buffer.byteLength(block.resource.blob, 'base64');
  return { type: 'resource', uri, description: `${mimeType} ${vscode.l10n.t('({0} bytes)', size)}` };
}

function buildResultBlocks(result: CallResultContent): ResultBlock[] {
  const blocks = result.content.map(toResultBlock);
  const structuredContent = readExactField(result, 'structuredContent');
  if (structuredContent === undefined) return blocks;
  return [
    ...blocks,
    { type: 'json', label: vscode.l10n.t('Structured result'), json: JSON.stringify(structuredContent, undefined, 2) },
  ];
}

/** One run of a tool, a prompt or a resource, as its page shows it. */
class ResultRun {
  readonly records = new Set<RequestRecord>();
  readonly calls = new Set<ToolCall>();
  readonly #view: ResultView;
  readonly #host: () => WebviewHost;
  readonly #startedAt = Date.now();
  #duration: string | undefined;
  #blocks: readonly ResultBlock[] = [];
  #banner: (registry: ActionRegistry) => PageBanner[] = () => [
    { tone: 'info', message: vscode.l10n.t('Running…'), actions: [] },
  ];

  constructor(view: ResultView, host: () => WebviewHost) {
    this.#view = view;
    this.#host = host;
  }

  follow(call: ToolCall): void {
    this.calls.add(call);
  }

  show(result: CallResultContent): void {
    this.#blocks = buildResultBlocks(result);
    this.#duration = vscode.l10n.t('{0} ms', formatInteger(Date.now() - this.#startedAt));
    this.#banner = () =>
      result.isError ? [{ tone: 'error', message: vscode.l10n.t('The tool reported an error.'), actions: [] }] : [];
    this.#host().scheduleUpdate();
  }

  fail(error: unknown): void {
    if (this.#host().isClosed) showError(error);
    this.#banner = (registry) => [
      isCancellation(error)
        ? { tone: 'info', message: vscode.l10n.t('Cancelled'), actions: [] }
        : registry.addBanner('error', 'error', localizeError(error)),
    ];
    this.#host().scheduleUpdate();
  }

  getState(sampling: LazySamplingService, registry: ActionRegistry): ResultPage {
    const records = [...this.records];
    const waiting = buildWaitingBanners(sampling, records, registry);
    return {
      page: 'result',
      title: this.#view.title,
      subtitle: [this.#view.subtitle, formatTime(this.#startedAt), this.#duration].filter(Boolean).join(' · '),
      banners: waiting.length > 0 ? waiting : this.#banner(registry),
      blocks: this.#blocks,
      requests: records.slice(-MAX_LISTED_REQUESTS).map((record) => {
        const node: RequestNode = { kind: 'request', record };
        const open = registry.add(record.id, createCommandAction(vscode.l10n.t('Open'), 'precis.openLogEntry', node));
        return { summary: summarizeRecord(record), preview: record.preview, open };
      }),
      toolbar: [
        registry.add(
          'again',
          { label: vscode.l10n.t('Run Again'), run: () => this.#view.runAgain() },
          { icon: 'debug-rerun' },
        ),
      ],
    };
  }
}

interface OpenPanel {
  readonly panel: vscode.WebviewPanel;
  readonly host: WebviewHost;
  run: ResultRun;
}

/** One panel for each tool, so that running it again replaces its last result. */
export class ResultPanels {
  readonly #context: vscode.ExtensionContext;
  readonly #sampling: LazySamplingService;
  readonly #open = new Map<string, OpenPanel>();

  constructor(context: vscode.ExtensionContext, sampling: LazySamplingService) {
    this.#context = context;
    this.#sampling = sampling;
  }

  begin(view: ResultView): Pick<ResultRun, 'follow' | 'show' | 'fail'> {
    const key = JSON.stringify([view.title, view.subtitle]);
    const run: ResultRun = new ResultRun(view, () => entry.host);
    const entry = this.#open.get(key) ?? this.#create(key, view, run);
    entry.run = run;
    entry.panel.reveal();
    entry.host.scheduleUpdate();
    return run;
  }

  #create(key: string, view: ResultView, run: ResultRun): OpenPanel {
    // Opens beside the active editor, which may hold the server's source.
    const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const panel = createPanel('precis.result', sanitizeUiText(view.title, 40), column);
    const host: WebviewHost = new WebviewHost(this.#context, panel, {
      getState: (registry) => entry.run.getState(this.#sampling, registry),
      updateIntervalMs: 100,
    });
    const entry = { panel, host, run };
    this.#open.set(key, entry);
    host.subscriptions.push(
      { dispose: () => this.#open.delete(key) },
      this.#sampling.onDidChangeApprovals(host.scheduleUpdate),
      this.#sampling.onDidChangeRequest((record) => {
        if (!record.calls.some((call) => entry.run.calls.has(call))) return;
        entry.run.records.add(record);
        host.scheduleUpdate();
      }),
    );
    return entry;
  }
}
