import type { Element } from 'domhandler';
import * as z from 'zod';

const variantSchema = z.object({ t: z.string() });
const variantListSchema = z.array(variantSchema);
const ruleSchema = z
  .object({
    disabled: variantSchema,
    filter: variantSchema,
    name: variantSchema,
    twoway: variantListSchema,
    oneway: variantListSchema,
  })
  .partial();

/**
 * On a wiki with several scripts, such as the Chinese or the Serbian one, Parsoid leaves foreign names and
 * regional terms as empty elements, with their HTML in an attribute. The first form is taken.
 */
export function getVariantHtml({ name, attribs, children }: Element): string | undefined {
  const json = attribs['data-mw-variant'];
  if (!json || name === 'meta' || children.length > 0) return undefined;
  return Object.values(ruleSchema.safeParse(JSON.parse(json)).data ?? {}).flat()[0]?.t;
}
