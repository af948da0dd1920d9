import type { Report, SavedReport, ReportUsage } from '../report/schema.ts';
import type { ReviewEdits, SamplingPrompt, PromptBlock } from '../sampling/prompt.ts';
import type { ModelChoice } from '../sampling/record.ts';

// Strings in a state are plain text, already in the user's language, unless a comment says otherwise.

/** A button. Pressing it sends `{type: 'act', action: id}`. */
export interface PageAction {
  readonly id: string;
  readonly label: string;
  readonly isPrimary?: boolean;
  /** A codicon's name. */
  readonly icon?: string;
}

/** A message with actions, for an error, a pending approval or a retry delay. */
export interface PageBanner {
  readonly tone: 'info' | 'question' | 'error';
  readonly message: string;
  /** Quoted under the message, such as the start of a prompt. */
  readonly quote?: string;
  readonly actions: readonly PageAction[];
}

export interface ProgressStep {
  readonly label: string;
  readonly detail?: string;
  readonly state: 'done' | 'active' | 'todo';
}

/** An active run: a first report, or a follow-up to a saved one. */
interface RunningState {
  readonly steps: readonly ProgressStep[];
  /** The report so far. A section with empty Markdown is still to be written. */
  readonly draft?: Report;
  readonly usage?: ReportUsage;
}

export interface ReportPage {
  readonly page: 'report';
  readonly title: string;
  /** The page keeps this with `setState`, which lets the panel survive a reload. */
  readonly restore: unknown;
  /** While `running` has a draft, the draft is shown in its place. */
  readonly report?: SavedReport;
  readonly running?: RunningState;
  readonly banners: readonly PageBanner[];
  /** Icon buttons beside the title. */
  readonly toolbar: readonly PageAction[];
  readonly canFollowUp: boolean;
}

/** The sidebar's view of the selected report. */
interface SummaryPage {
  readonly page: 'summary';
  readonly report?: SavedReport;
}

export interface LabeledValue {
  readonly label: string;
  readonly value: string;
}

export interface RequestView {
  readonly id: string;
  readonly facts: readonly LabeledValue[];
  readonly adaptations: readonly string[];
  readonly model?: string;
  readonly maxTokens?: number;
  readonly prompt?: SamplingPrompt;
  readonly answer?: readonly PromptBlock[];
  /** The model's answer, if `answer` is the user's edit of it. */
  readonly originalAnswer?: readonly PromptBlock[];
  /** The request as the server sent it; shown collapsed. */
  readonly rawParamsJson?: string;
}

/** Sampling requests under review, or one from the log. */
export interface RequestPage {
  readonly page: 'request';
  readonly title: string;
  readonly subtitle: string;
  /** What the user may change. With `prompt`, they can also ask to review the answer. */
  readonly editing?: 'prompt' | 'answer';
  /** The initial value of the checkbox. */
  readonly reviewAnswer?: boolean;
  readonly requests: readonly RequestView[];
  readonly models: readonly ModelChoice[];
  readonly banners: readonly PageBanner[];
  /** Always visible, however long the prompt is. */
  readonly actions: readonly PageAction[];
}

export type ResultBlock =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'json'; readonly label: string; readonly json: string }
  | { readonly type: 'image' | 'audio'; readonly mimeType: string; readonly data: string }
  | { readonly type: 'resource'; readonly uri: string; readonly description: string; readonly text?: string };

/** The result of a tool, a prompt or a resource. Text blocks are untrusted Markdown. */
export interface ResultPage {
  readonly page: 'result';
  readonly title: string;
  readonly subtitle: string;
  readonly banners: readonly PageBanner[];
  readonly blocks: readonly ResultBlock[];
  /** The sampling requests that the call made. */
  readonly requests: readonly { readonly summary: string; readonly preview: string; readonly open: PageAction }[];
  readonly toolbar: readonly PageAction[];
}

export type PageState = ReportPage | SummaryPage | RequestPage | ResultPage;

export type HostMessage =
  /** Sent once, before the first state: the editor's language and its `vscode.l10n.bundle`. */
  | { readonly type: 'locale'; readonly language: string; readonly bundle: Readonly<Record<string, string>> }
  | { readonly type: 'state'; readonly state: PageState };

export type PageMessage =
  | { readonly type: 'ready' }
  /** Two ids are always known: `cancel` while running, and `open` on the summary page. */
  | { readonly type: 'act'; readonly action: string }
  | { readonly type: 'followUp'; readonly question: string }
  /** Opens a workspace source, at a passage's line if one is named. Web sources are plain links. */
  | { readonly type: 'openSource'; readonly source: number; readonly passage?: number }
  /** All of the user's changes to one request so far. Unsent changes go out before any `act`. */
  | { readonly type: 'revise'; readonly request: string; readonly edits: ReviewEdits }
  | { readonly type: 'reviewAnswer'; readonly enabled: boolean };
