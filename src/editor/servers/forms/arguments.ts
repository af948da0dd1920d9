import { parseExactJson } from '../../../common/exactJson.ts';
import { isObject, type JsonObject } from '../../../common/json.ts';
import { mapValues } from '../../../mcp/json.ts';
import { ServerStateStore } from '../../../mcp/stateStore.ts';
import type { ServerPool } from '../../../mcp/pool.ts';
import { sanitizeUiText } from '../../sanitize.ts';
import { runAndShowErrors } from '../../notifications.ts';
import type { EditorHost } from '../host.ts';
import { NEVER_ABORTED } from '../pick.ts';

/** Prompts for the arguments of a tool, a prompt or a resource template, prefilled with the last values. */
export class ArgumentPrompter {
  readonly #pool: ServerPool;
  readonly #host: EditorHost;

  constructor(pool: ServerPool, host: EditorHost) {
    this.#pool = pool;
    this.#host = host;
  }

  async promptForArguments(server: string, name: string, schema: JsonObject): Promise<JsonObject | undefined> {
    const [{ showForm }, { getFormFields }] = await Promise.all([
      import('./form.ts'),
      import('../../../forms/fields.ts'),
    ]);
    const fields = getFormFields(schema);
    const isOpenEnded = ['additionalProperties', 'anyOf', 'oneOf', 'allOf', '$ref'].some((key) => schema[key]);
    if (fields.length === 0 && !isOpenEnded) return {};
    const storedArguments = new ServerStateStore(
      this.#host,
      (await this.#pool.getServer(server)).definition,
    ).openLastArguments(name);
    const saved = parseExactJson((await storedArguments.read()) ?? '');
    // A saved argument that is no longer in the schema would be sent without being shown.
    const kept = Object.entries(isObject(saved) ? saved : {}).filter(
      ([key]) => isOpenEnded || fields.some((field) => field.name === key),
    );
    const title = `${sanitizeUiText(server, 80)}: ${sanitizeUiText(name, 80)}`;
    const values = await showForm({
      purpose: 'arguments',
      title,
      fields,
      values: Object.fromEntries(kept),
      signal: NEVER_ABORTED,
    });
    if (!isObject(values)) return undefined;
    runAndShowErrors(() => storedArguments.write(JSON.stringify(values)));
    return values;
  }

  async promptForStrings(
    server: string,
    name: string,
    parameters: readonly { name: string; description?: string; required?: boolean }[],
  ): Promise<Record<string, string> | undefined> {
    const values = await this.promptForArguments(server, name, {
      properties: Object.fromEntries(
        parameters.map(({ name: key, description }) => [key, { type: 'string', description }]),
      ),
      required: parameters.filter(({ required }) => required).map((parameter) => parameter.name),
    });
    return values && mapValues(values, (value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  }

  async promptForUri(server: string, name: string, uriTemplate: string): Promise<string | undefined> {
    const { parseUriTemplate } = await import('../../../forms/uriTemplate.ts');
    const { parameters, expand } = parseUriTemplate(uriTemplate);
    const values = await this.promptForStrings(server, name, parameters);
    return values && expand(values);
  }
}
