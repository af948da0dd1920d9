import * as vscode from 'vscode';
import { parseExactJson } from '../../../common/exactJson.ts';
import { isObject, type JsonObject } from '../../../common/json.ts';
import { type FormField, formatValue } from '../../../forms/fields.ts';
import { MASK } from '../../../mcp/log.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { promptForField, type PromptContext } from './field.ts';
import { runWithCancellationToken } from '../prompts.ts';

const { l10n } = vscode;

export interface FormRequest extends PromptContext {
  /** `arguments` is for a call that the user makes. `answer` is for an elicitation, which can be declined. */
  readonly purpose: 'arguments' | 'answer';
  readonly fields: readonly FormField[];
  readonly values: JsonObject;
}

type FormRow = vscode.QuickPickItem & { readonly action?: FormField | 'submit' | 'decline' | 'json' };

/** Shows the fields and their values in a quick pick, for editing. Resolves to undefined if it is dismissed. */
export async function showForm(form: FormRequest): Promise<JsonObject | 'declined' | undefined> {
  const { fields, purpose } = form;
  const [first] = fields;
  const isSingleChoice =
    fields.length === 1 && first?.kind === 'one' && first.isRequired && first.default === undefined;
  if (purpose === 'answer' && isSingleChoice) return pickSingleChoice(form, first);
  // A tool applies its own defaults, but the client must fill in those of an elicitation.
  const defaults = purpose === 'answer' ? fields.map(({ name, default: value }) => [name, value] as const) : [];
  let values = new Map([...defaults, ...Object.entries(form.values)].filter(([, value]) => value !== undefined));
  const edit = async (field: FormField): Promise<boolean> => {
    const answer = await promptForField(field, values.get(field.name), form);
    if (!answer) return false;
    const value = answer.value === undefined && purpose === 'answer' ? field.default : answer.value;
    if (value === undefined) values.delete(field.name);
    else values.set(field.name, value);
    return true;
  };
  const getMissingFields = (): FormField[] => fields.filter((field) => field.isRequired && !values.has(field.name));
  const fillMissing = async (): Promise<boolean> => {
    for (const field of getMissingFields()) if (!(await edit(field))) return false;
    return true;
  };

  if (
    purpose === 'arguments' &&
    fields.length > 0 &&
    getMissingFields().length === fields.length &&
    (await fillMissing())
  ) {
    return Object.fromEntries(values);
  }
  while (!form.signal.aborted) {
    const options = { title: form.title, placeHolder: l10n.t('Pick a field to change it'), ignoreFocusOut: true };
    const row = await runWithCancellationToken(form.signal, (token) =>
      vscode.window.showQuickPick(buildRows(form, values), options, token),
    );
    if (!row?.action) return undefined;
    if (row.action === 'decline') return 'declined';
    if (row.action === 'submit') {
      const wasComplete = getMissingFields().length === 0;
      if ((await fillMissing()) && (wasComplete || purpose === 'arguments')) return Object.fromEntries(values);
    } else if (row.action === 'json') {
      const typed = await promptForJson(form, Object.fromEntries(values));
      if (typed) values = new Map(Object.entries(typed));
    } else await edit(row.action);
  }
  return undefined;
}

/** A form that is one choice, such as a topic's meaning, needs no review step. */
async function pickSingleChoice(
  { title, signal }: FormRequest,
  { name, choices, description }: FormField,
): Promise<JsonObject | 'declined' | undefined> {
  const items: (vscode.QuickPickItem & { readonly answer: JsonObject | 'declined' })[] = [
    ...choices.map(({ label, value }) => ({ label: sanitizeUiText(label), answer: { [name]: value } })),
    { label: `$(close) ${l10n.t('Decline')}`, answer: 'declined' },
  ];
  const options = { title, placeHolder: description && sanitizeUiText(description), ignoreFocusOut: true };
  return (await runWithCancellationToken(signal, (token) => vscode.window.showQuickPick(items, options, token)))
    ?.answer;
}

function buildRows({ purpose, fields }: FormRequest, values: ReadonlyMap<string, unknown>): FormRow[] {
  const describe = (field: FormField): string => {
    if (values.has(field.name))
      return `= ${field.isSecret ? MASK : sanitizeUiText(formatValue(values.get(field.name)), 100)}`;
    if (field.isRequired) return l10n.t('required');
    return field.default === undefined
      ? l10n.t('optional')
      : l10n.t('{0} by default', sanitizeUiText(formatValue(field.default), 100));
  };
  const actions: FormRow[] =
    purpose === 'arguments'
      ? [
          { label: `$(play) ${l10n.t('Run')}`, action: 'submit' },
          { label: `$(json) ${l10n.t('Edit as JSON')}`, action: 'json' },
        ]
      : [
          { label: `$(send) ${l10n.t('Send')}`, action: 'submit' },
          { label: `$(close) ${l10n.t('Decline')}`, action: 'decline' },
        ];
  const rows = fields.map((field): FormRow => ({
    label: `$(${values.has(field.name) ? 'pass-filled' : 'circle-large-outline'}) ${sanitizeUiText(field.title, 80)}`,
    description: describe(field),
    detail: field.description && sanitizeUiText(field.description),
    action: field,
  }));
  return [...actions, { label: '', kind: vscode.QuickPickItemKind.Separator }, ...rows];
}

async function promptForJson({ title, signal }: FormRequest, values: JsonObject): Promise<JsonObject | undefined> {
  const options: vscode.InputBoxOptions = {
    title,
    value: JSON.stringify(values),
    prompt: l10n.t('The arguments, as one JSON object'),
    ignoreFocusOut: true,
    validateInput: (text) => (isObject(parseExactJson(text)) ? undefined : l10n.t('This is not a JSON object.')),
  };
  const typed = parseExactJson(
    (await runWithCancellationToken(signal, (token) => vscode.window.showInputBox(options, token))) ?? '',
  );
  return isObject(typed) ? typed : undefined;
}
