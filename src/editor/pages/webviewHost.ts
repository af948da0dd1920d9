import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { throttle } from '../../common/scheduling.ts';
import type { PageAction, PageBanner, PageMessage, PageState, HostMessage } from '../../webview/messages.ts';
import { runAndShowErrors } from '../notifications.ts';
import type { MessageAction, UserMessage } from '../userMessage.ts';

const UPDATE_INTERVAL_MS = 40;

/** The action handlers of one posted state. Invoking an id from an earlier state does nothing. */
export class ActionRegistry {
  readonly #handlers = new Map<string, () => unknown>();

  add(id: string, { label, run }: MessageAction, appearance: Pick<PageAction, 'icon' | 'isPrimary'> = {}): PageAction {
    this.#handlers.set(id, run);
    return { id, label, ...appearance };
  }

  addRow(id: string, actions: readonly MessageAction[]): PageAction[] {
    return actions.map((action, index) => this.add(`${id}:${action.label}`, action, { isPrimary: index === 0 }));
  }

  addBanner(id: string, tone: PageBanner['tone'], { message, actions }: UserMessage): PageBanner {
    return { tone, message, actions: this.addRow(id, actions) };
  }

  invoke(id: string): unknown {
    return this.#handlers.get(id)?.();
  }
}

export interface PageController {
  getState(registry: ActionRegistry): PageState;
  handleMessage?(message: PageMessage): unknown;
  readonly updateIntervalMs?: number;
}

function buildWebviewHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomUUID();
  const getAssetUrl = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:; media-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="${vscode.env.language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Precis</title>
<link rel="stylesheet" href="${getAssetUrl('webview.css')}">
</head>
<body><div id="root"></div><script nonce="${nonce}" src="${getAssetUrl('webview.js')}"></script></body>
</html>`;
}

/** Posts the current page state to a webview panel or sidebar view, and dispatches its messages. */
export class WebviewHost {
  /** Disposed with the page. */
  readonly subscriptions: vscode.Disposable[] = [];
  readonly #container: vscode.WebviewPanel | vscode.WebviewView;
  readonly #controller: PageController;
  #registry = new ActionRegistry();
  #isReady = false;
  #isClosed = false;

  readonly scheduleUpdate: () => void;

  constructor(
    context: vscode.ExtensionContext,
    container: vscode.WebviewPanel | vscode.WebviewView,
    controller: PageController,
  ) {
    this.#container = container;
    this.#controller = controller;
    this.scheduleUpdate = throttle(() => this.#postState(), controller.updateIntervalMs ?? UPDATE_INTERVAL_MS);
    if ('reveal' in container) container.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    const assets = vscode.Uri.joinPath(context.extensionUri, 'dist');
    container.webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [assets] };
    container.webview.onDidReceiveMessage((message: PageMessage) =>
      runAndShowErrors(() => this.#handleMessage(message)),
    );
    container.webview.html = buildWebviewHtml(container.webview, assets);
    const onDidShow: vscode.Event<unknown> =
      'onDidChangeViewState' in container ? container.onDidChangeViewState : container.onDidChangeVisibility;
    onDidShow(this.scheduleUpdate);
    container.onDidDispose(() => {
      this.#isClosed = true;
      for (const subscription of this.subscriptions) subscription.dispose();
    });
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  #handleMessage(message: PageMessage): unknown {
    if (message.type === 'act') return this.#registry.invoke(message.action);
    if (message.type !== 'ready') return this.#controller.handleMessage?.(message);
    this.#isReady = true;
    this.#postMessage({ type: 'locale', language: vscode.env.language, bundle: vscode.l10n.bundle ?? {} });
    return this.#postState();
  }

  #postState(): void {
    if (this.#isClosed || !this.#isReady || !this.#container.visible) return;
    this.#registry = new ActionRegistry();
    this.#postMessage({ type: 'state', state: this.#controller.getState(this.#registry) });
  }

  #postMessage(message: HostMessage): void {
    void this.#container.webview.postMessage(message);
  }
}

export function createPanel(
  viewType: string,
  title: string,
  column: vscode.ViewColumn = vscode.ViewColumn.Active,
): vscode.WebviewPanel {
  return vscode.window.createWebviewPanel(viewType, title, column, { enableFindWidget: true });
}
