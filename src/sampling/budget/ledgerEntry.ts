import * as z from 'zod';

const dollarsSchema = z.number().min(0);
const commonFields = { version: z.literal(1), id: z.string(), cost: dollarsSchema };
const entrySchema = z.discriminatedUnion('type', [
  z.object({
    ...commonFields,
    type: z.literal('reserve'),
    server: z.string(),
    attempt: z.number(),
    budget: dollarsSchema,
    pid: z.int().positive(),
    at: z.number(),
    dayEnd: z.number().optional(),
  }),
  z.object({ ...commonFields, type: z.literal('settle'), isEstimate: z.boolean() }),
]);

export type LedgerEntry = z.input<typeof entrySchema>;

/** A line of `ledger/*.jsonl` as it is written: the fields that are read back, and those for the user's own analysis. */
export type LedgerLine = LedgerEntry &
  ({ type: 'reserve'; model: string } | { type: 'settle'; inputTokens: number; outputTokens: number });

/** Returns `undefined` for an invalid line, such as one truncated by a crash or a full disk. */
export function parseLedgerEntry(line: string): LedgerEntry | undefined {
  try {
    return line ? entrySchema.parse(JSON.parse(line)) : undefined;
  } catch {
    return undefined;
  }
}
