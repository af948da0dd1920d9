import * as vscode from 'vscode';
import {
  validateField,
  type FormField,
  parseField,
  type FieldParseResult,
  formatValue,
} from '../../../forms/fields.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { runWithCancellationToken } from '../prompts.ts';

const { l10n } = vscode;

export interface PromptContext {
  readonly title: string;
  readonly signal: AbortSignal;
}

/** Undefined if the prompt was dismissed. `value` is undefined if an optional field was omitted. */
type FieldResult = { readonly value: unknown } | undefined;

export function promptForField(
  field: FormField,
  current: unknown,
  { title, signal }: PromptContext,
): Promise<FieldResult> {
  const prompt = sanitizeUiText(field.description ? `${field.title}: ${field.description}` : field.title);
  const ask = field.kind === 'one' ? pickOne : field.kind === 'many' ? pickMany : promptForValue;
  return runWithCancellationToken(signal, (token) =>
    ask(field, current, { title, prompt, ignoreFocusOut: true }, token),
  );
}

interface FieldPromptOptions {
  readonly title: string;
  readonly prompt: string;
  readonly ignoreFocusOut: boolean;
}

function toQuickPickOptions({ prompt, ...rest }: FieldPromptOptions): vscode.QuickPickOptions {
  return { ...rest, placeHolder: prompt };
}

/** A `RawJSON` number is an object, so values are compared as JSON text. */
function isSameValue(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

async function pickOne(
  field: FormField,
  current: unknown,
  box: FieldPromptOptions,
  token: vscode.CancellationToken,
): Promise<FieldResult> {
  // Enter picks the first row, which must be the current value or else the default.
  const isPreselected = (value: unknown): boolean =>
    isSameValue(value, current === undefined ? field.default : current);
  const items = field.choices
    .toSorted((a, b) => Number(isPreselected(b.value)) - Number(isPreselected(a.value)))
    .map(({ label, value }) => ({
      label: sanitizeUiText(label),
      description: isSameValue(value, current) ? l10n.t('current') : undefined,
      value,
    }));
  const none = field.isRequired ? [] : [{ label: `$(circle-slash) ${l10n.t('Leave out')}`, value: undefined }];
  return vscode.window.showQuickPick([...items, ...none], toQuickPickOptions(box), token);
}

async function pickMany(
  field: FormField,
  current: unknown,
  box: FieldPromptOptions,
  token: vscode.CancellationToken,
): Promise<FieldResult> {
  const items = field.choices.map(({ label, value }) => ({
    label: sanitizeUiText(label),
    picked: Array.isArray(current) && current.some((item) => isSameValue(item, value)),
    value,
  }));
  const options = { ...toQuickPickOptions(box), canPickMany: true } as const;
  const values = (await vscode.window.showQuickPick(items, options, token))?.map(({ value }) => value);
  if (!values) return undefined;
  if (values.length === 0 && !field.isRequired) return { value: undefined };
  const validationMessage = getValidationMessage(validateField(field, values));
  return validationMessage === undefined
    ? { value: values }
    : pickMany(field, values, { ...box, prompt: validationMessage }, token);
}

async function promptForValue(
  field: FormField,
  current: unknown,
  box: FieldPromptOptions,
  token: vscode.CancellationToken,
): Promise<FieldResult> {
  const write = (value: unknown): string =>
    field.kind === 'json' ? (JSON.stringify(value) ?? '') : formatValue(value);
  const options: vscode.InputBoxOptions = {
    ...box,
    // A validation message replaces the prompt, so the title also names the field.
    title: `${box.title} · ${sanitizeUiText(field.title, 80)}`,
    value: write(current),
    placeHolder: sanitizeUiText(write(field.default)) || (field.kind === 'json' ? 'JSON' : undefined),
    password: field.isSecret,
    validateInput: (text) => getValidationMessage(parseField(field, text)),
  };
  const typed = await vscode.window.showInputBox(options, token);
  const parseResult = typed === undefined ? undefined : parseField(field, typed);
  return parseResult && 'value' in parseResult ? parseResult : undefined;
}

function getValidationMessage(parseResult: FieldParseResult): string | undefined {
  if ('value' in parseResult) return undefined;
  if ('rule' in parseResult) return l10n.t('Invalid value: {0}', sanitizeUiText(parseResult.rule));
  return parseResult.wrong === 'number'
    ? l10n.t('Type a number, such as 12 or 0.5.')
    : l10n.t('Type JSON, such as ["a", "b"] or "text".');
}
