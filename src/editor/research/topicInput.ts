import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { toWikiLanguage } from '../../common/wikiLanguage.ts';
import { MAX_TOPIC_LENGTH, parseTopic } from '../../common/topic.ts';
import { findPageUrls } from '../../common/topicUrls.ts';
import { listSourceNames, type SourceSelection, toSourceSelection } from '../../report/sourceNames.ts';
import {
  getFallbackLanguage,
  parseResearchRequest,
  type LanguageOptions,
  type ResearchRequest,
} from '../../research/request.ts';
import { sanitizeUiText } from '../sanitize.ts';
import { getSetting } from '../settings.ts';
import { localizeError } from '../notifications.ts';
import { formatSourceNames, getConfiguredSources, pickSource } from './sources.ts';

type RequestOption = 'source' | 'language' | 'depth';
type ValuePickItem<T> = vscode.QuickPickItem & { readonly value: T };

const OPTIONS: readonly { option: RequestOption; icon: string }[] = [
  { option: 'source', icon: 'library' },
  { option: 'language', icon: 'globe' },
  { option: 'depth', icon: 'layers' },
];
const SOURCE_KEY = 'research.source';
const DEPTH_KEY = 'research.depth';
const COMMON_LANGUAGES = 'en fr de es it pt nl pl sv uk ru tr ar he fa hi th vi id zh ja ko'.split(' ');

function getLanguageDefaults(): LanguageOptions {
  const language = getSetting('research.language').trim();
  return { locale: vscode.env.language, ...(language && { language }) };
}

function getSelectedText(): string {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.getText(editor.selection).slice(0, MAX_TOPIC_LENGTH).replaceAll(/\s+/g, ' ').trim() ?? '';
}

function getLanguageName(code: string | undefined): string {
  if (code === undefined) return vscode.l10n.t('Automatic');
  const names = new Intl.DisplayNames(toWikiLanguage(vscode.env.language), { type: 'language' });
  return /^[a-z]{2,3}(?:-(?:[a-z]{2}|han[st]))?$/.test(code) ? (names.of(code) ?? code) : sanitizeUiText(code);
}

function getDepthItems(): ValuePickItem<ResearchRequest['depth']>[] {
  return [
    {
      value: 'brief',
      label: vscode.l10n.t('Brief'),
      description: vscode.l10n.t('A short cited report, in one request to Claude'),
    },
    {
      value: 'deep',
      label: vscode.l10n.t('Deep'),
      description: vscode.l10n.t('A long report in sections, in several requests'),
    },
    {
      value: 'excerpts',
      label: vscode.l10n.t('Excerpts'),
      description: vscode.l10n.t('The best passages, verbatim; free, and needs no API key'),
    },
  ];
}

/** Resolves to a language code, an empty string for automatic detection, or `undefined` if cancelled. */
async function pickLanguage(request: ResearchRequest): Promise<string | undefined> {
  const preferred = [request.language ?? [], getFallbackLanguage(getLanguageDefaults())].flat();
  const known = [...new Set([...preferred, ...COMMON_LANGUAGES])];
  const choices: ValuePickItem<string | undefined>[] = [
    {
      value: '',
      label: getLanguageName(undefined),
      description: vscode.l10n.t('The language that the topic is typed in'),
    },
    ...known.map((code) => ({ value: code, label: getLanguageName(code), description: sanitizeUiText(code) })),
    { value: undefined, label: vscode.l10n.t('Another language…'), alwaysShow: true },
  ];
  const picked = await vscode.window.showQuickPick(choices, {
    title: vscode.l10n.t('Language'),
    matchOnDescription: true,
  });
  if (!picked || picked.value !== undefined) return picked?.value;
  const prompt = vscode.l10n.t('The wiki’s language code, such as fi or simple');
  const typed = await vscode.window.showInputBox({
    title: vscode.l10n.t('Language'),
    prompt,
    ignoreFocusOut: true,
    validateInput: (code) => (/^[a-z][a-z-]+$/i.test(code.trim()) ? undefined : prompt),
  });
  return typed?.trim().toLowerCase();
}

async function changeOption(
  request: ResearchRequest,
  option: RequestOption,
  memory?: vscode.Memento,
): Promise<ResearchRequest> {
  if (option === 'language') {
    const language = (await pickLanguage(request)) ?? request.language;
    return { ...request, language: language || undefined, locale: vscode.env.language };
  }
  if (option === 'depth') {
    const picked = await vscode.window.showQuickPick(getDepthItems(), { title: vscode.l10n.t('Depth') });
    if (picked) await memory?.update(DEPTH_KEY, picked.value);
    return { ...request, depth: picked?.value ?? request.depth };
  }
  const source = await pickSource(request.source);
  if (source === undefined) return request;
  await memory?.update(SOURCE_KEY, source);
  // Choosing the workspace alone is the way back from selected files to all files.
  const keepsInclude = Array.isArray(source) && source.includes('workspace');
  const { include, ...rest } = request;
  return { ...rest, source, ...(keepsInclude && include && { include }) };
}

/** Names the hosts that will be read, and the sources that will be searched. */
function formatSourceLabel({ topic, source, include }: ResearchRequest): string {
  const hosts = findPageUrls(topic, getSetting('wikipedia.url')).map((url) => new URL(url).host);
  const names = `${formatSourceNames(source)}${include ? ` (${sanitizeUiText(include.join(', '), 100)})` : ''}`;
  return [...new Set(hosts), ...(hosts.length > 0 && source === 'wikipedia' ? [] : [names])].join(' + ');
}

function getOptionLabels(request: ResearchRequest): Record<RequestOption, string> {
  const depth = getDepthItems().find(({ value }) => value === request.depth)?.label ?? '';
  return {
    source: vscode.l10n.t('Source: {0}', formatSourceLabel(request)),
    language: vscode.l10n.t('Language: {0}', getLanguageName(request.language)),
    depth: vscode.l10n.t('Depth: {0}', depth),
  };
}

function showTopicInput(request: ResearchRequest): Promise<{ topic: string; option?: RequestOption } | undefined> {
  const commandPrefix = `precis.changeTopicOption.${randomUUID()}`;
  const buttons = new Map(
    OPTIONS.map(({ option, icon }): [vscode.QuickInputButton, RequestOption] => [
      { iconPath: new vscode.ThemeIcon(icon), tooltip: getOptionLabels(request)[option] },
      option,
    ]),
  );
  const box = vscode.window.createInputBox();
  // The prompt renders command links, which are the only buttons with visible labels that an input box has.
  const updatePrompt = (): void => {
    const labels = getOptionLabels({ ...request, topic: box.value });
    const links = OPTIONS.map(
      ({ option }) => `[${labels[option].replaceAll(/[[\]]/g, '')}](command:${commandPrefix}.${option})`,
    );
    box.prompt = links.join(' · ');
  };
  box.title = vscode.l10n.t('Research Topic');
  box.placeholder = vscode.l10n.t('A subject, a question or a URL');
  box.value = request.topic;
  box.buttons = [...buttons.keys()];
  box.ignoreFocusOut = true;
  updatePrompt();
  return new Promise((resolve) => {
    const commands = OPTIONS.map(({ option }) =>
      vscode.commands.registerCommand(`${commandPrefix}.${option}`, () => finish({ topic: box.value, option })),
    );
    const finish = (result?: { topic: string; option?: RequestOption }): void => {
      resolve(result);
      vscode.Disposable.from(box, ...commands).dispose();
    };
    box.onDidAccept(() => {
      try {
        finish({ topic: parseTopic(box.value) });
      } catch (error) {
        box.validationMessage = localizeError(error).message;
      }
    });
    box.onDidChangeValue(() => {
      box.validationMessage = undefined;
      updatePrompt();
    });
    box.onDidTriggerButton((button) => finish({ topic: box.value, option: buttons.get(button) }));
    box.onDidHide(() => finish());
    box.show();
  });
}

/** Validates a request from a script, an agent or a restored panel against the user's settings. */
export function parseEditorRequest(input: Readonly<Record<string, unknown>>): ResearchRequest {
  return parseResearchRequest(input, getLanguageDefaults(), getConfiguredSources());
}

/** The selected text, with the source and depth that were last chosen. A source that no longer exists is dropped. */
export function createDefaultRequest(memory: vscode.Memento): ResearchRequest {
  const available = ['wikipedia', 'workspace', ...getConfiguredSources()];
  const names = listSourceNames(memory.get<SourceSelection>(SOURCE_KEY, [])).filter((name) => available.includes(name));
  return {
    topic: getSelectedText(),
    ...getLanguageDefaults(),
    depth: memory.get(DEPTH_KEY, 'brief'),
    source: names.length > 0 ? toSourceSelection(names) : 'wikipedia',
  };
}

/**
 * Asks for the topic, with links and buttons for the source, the language and the depth.
 * @param memory Stores a source or depth that the user chooses.
 */
export async function promptForTopic(
  suggestion: ResearchRequest,
  memory?: vscode.Memento,
): Promise<ResearchRequest | undefined> {
  let request = suggestion;
  for (;;) {
    const answer = await showTopicInput(request);
    if (!answer) return undefined;
    request = { ...request, topic: answer.topic };
    if (!answer.option) return request;
    request = await changeOption(request, answer.option, memory);
  }
}
