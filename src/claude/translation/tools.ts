import type { Anthropic } from '@anthropic-ai/sdk';
import { parseExactJson } from '../../common/exactJson.ts';
import { isObject, type JsonObject } from '../../common/json.ts';
import type { SamplingTool, ToolUseBlock } from '../../sampling/request/types.ts';
import type { AdaptationSet } from './adaptations.ts';

const VALID_NAME = /^[\w-]{1,64}$/;
const VALID_PROPERTY = /^[\w.-]{1,64}$/;
/** Allows a numeric suffix within the 64-character limit. */
const STEM_LENGTH = 56;
/** The one property of a wrapped schema. */
const WRAPPER = 'input';

/** Allocates unique names that the API accepts. */
class NamePool {
  readonly #taken: Set<string>;
  #suffix = 1;

  constructor(reserved: readonly string[] = []) {
    this.#taken = new Set(reserved);
  }

  allocate(requestedName: string): string {
    const stem = requestedName.slice(0, STEM_LENGTH).replaceAll(/[^\w-]/g, '_') || 'tool';
    let name = VALID_NAME.test(requestedName) ? requestedName : stem;
    while (this.#taken.has(name)) name = `${stem}_${++this.#suffix}`;
    this.#taken.add(name);
    return name;
  }
}

function needsWrapping(schema: JsonObject): boolean {
  return (
    schema['type'] !== 'object' ||
    ['oneOf', 'allOf', 'anyOf'].some((keyword) => keyword in schema) ||
    !Object.keys(schema['properties'] ?? {}).every((property) => VALID_PROPERTY.test(property))
  );
}

/** The API's rules are for a schema's root, so one level down the schema keeps its whole meaning. */
function wrapSchema({ $schema, $id: _id, ...schema }: JsonObject): JsonObject {
  const moved: unknown = JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, `#/properties/${WRAPPER}`) : value,
  );
  return { $schema, properties: { [WRAPPER]: moved }, required: [WRAPPER] };
}

/** Translates tool definitions and calls to the API's format, and Claude's tool calls back to the server's. */
export class ToolMap {
  readonly definitions: Anthropic.Tool[];
  readonly #adaptations: AdaptationSet;
  readonly #names: NamePool;
  readonly #ids = new NamePool();
  readonly #sentNames = new Map<string, string>();
  readonly #serverNames = new Map<string, string>();
  /** Servers reuse ids from turn to turn, so this holds the latest use of each. */
  readonly #sentIds = new Map<string, string>();
  readonly #wrapped: Set<string>;

  constructor(tools: readonly SamplingTool[], adaptations: AdaptationSet) {
    this.#adaptations = adaptations;
    const validNames = tools.map(({ name }) => name).filter((name) => VALID_NAME.test(name));
    for (const name of validNames) this.#sentNames.set(name, name);
    this.#names = new NamePool(validNames);
    this.#wrapped = new Set(tools.filter(({ inputSchema }) => needsWrapping(inputSchema)).map(({ name }) => name));
    if (this.#wrapped.size > 0) adaptations.add({ code: 'toolSchemaWrapped', tools: [...this.#wrapped] });
    this.definitions = tools.map(({ name, description, inputSchema }) => {
      const schema = adaptations.repairObject(inputSchema);
      return {
        name: this.#getSentName(name),
        description: description && adaptations.repairText(description),
        input_schema: { ...(this.#wrapped.has(name) ? wrapSchema(schema) : schema), type: 'object' },
      };
    });
  }

  toClaude({ id, name, input }: ToolUseBlock): Anthropic.ToolUseBlockParam {
    const sentId = this.#ids.allocate(id);
    if (sentId !== id) this.#adaptations.add({ code: 'toolsRenamed' });
    this.#sentIds.set(id, sentId);
    const sentInput = this.#adaptations.repairObject(this.#wrapped.has(name) ? { [WRAPPER]: input } : input);
    return { type: 'tool_use', id: sentId, name: this.#getSentName(name), input: sentInput };
  }

  sentId(id: string): string {
    return this.#sentIds.get(id) ?? id;
  }

  /** Throws if the input is not a JSON object. */
  toServer(id: string, sentName: string, inputJson: string): ToolUseBlock {
    const name = this.#serverNames.get(sentName) ?? sentName;
    const input = parseExactJson(inputJson || '{}');
    if (!isObject(input)) throw new TypeError('The input of a tool call is not an object.');
    const inner = input[WRAPPER];
    return { type: 'tool_use', id, name, input: this.#wrapped.has(name) && isObject(inner) ? inner : input };
  }

  #getSentName(name: string): string {
    const sentName = this.#sentNames.get(name) ?? this.#names.allocate(name);
    if (sentName !== name) this.#adaptations.add({ code: 'toolsRenamed' });
    this.#sentNames.set(name, sentName);
    this.#serverNames.set(sentName, name);
    return sentName;
  }
}
