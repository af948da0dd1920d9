import { specTypeSchemas, type InputRequest, type SamplingMessage } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { ResearchProgress } from '../../report/protocol.ts';
import { reportSchema, type Report } from '../../report/schema.ts';
import type { SelectedSource } from '../sources/sourceSelection.ts';

// The workflow pauses whenever it needs input from the client. The client holds the state as `requestState`, so any
// server instance can resume it. The state is unsigned: it has only data that the client saw or could have passed.

export const outlineSchema = z.array(z.object({ heading: z.string().trim().min(1), search: z.string().default('') }));

const messageSchema = z.custom<SamplingMessage>(
  (value) => !specTypeSchemas.SamplingMessage['~standard'].validate(value).issues,
);

/** The pending sampling request for one section. */
const conversationSchema = z.object({
  /** Also the key of the sampling request. */
  sectionIndex: z.number(),
  messages: z.array(messageSchema),
  /** The passages in `messages`. */
  passageNumbers: z.array(z.number()),
  /** The tool calls in `messages`, invalid ones included. */
  callCount: z.number().int().nonnegative(),
  /** Cited text that preceded a tool call. It becomes the section if no later response has text. */
  fallback: z.object({ text: z.string(), model: z.string().optional() }).optional(),
});

const writingStateSchema = z.object({
  phase: z.enum(['writeBrief', 'writeSections', 'writeLead', 'writeFollowUp']),
  report: reportSchema,
  conversations: z.array(conversationSchema),
});

/** `phase` names the phase whose input requests are pending. */
export const workflowStateSchema = z.discriminatedUnion('phase', [
  z.object({ phase: z.literal('disambiguate'), meanings: z.array(z.string()), continuation: z.string() }),
  z.object({ phase: z.literal('plan'), report: reportSchema, fallbackOutline: outlineSchema }),
  writingStateSchema,
]);

export type WorkflowState = z.infer<typeof workflowStateSchema>;
export type WritingState = z.infer<typeof writingStateSchema>;
export type Conversation = z.infer<typeof conversationSchema>;
export type WritingPrompt = Pick<Conversation, 'messages' | 'passageNumbers'>;
export type PlannedOutline = z.infer<typeof outlineSchema>;
/** The client's responses, by request key. */
export type InputResponses = Record<string, unknown>;

export interface InputRequiredStep {
  readonly requests: Record<string, InputRequest>;
  readonly state: WorkflowState;
  /** The workflow can complete even if the client rejects all of `requests`. */
  readonly isOptional?: boolean;
}

export type WorkflowStep = InputRequiredStep | { readonly report: Report };

export interface WorkflowContext {
  readonly source: SelectedSource;
  readonly canSample: boolean;
  /** The client supports `tools` in sampling requests. */
  readonly canUseTools: boolean;
  readonly canElicit: boolean;
  readonly signal: AbortSignal;
  readonly reportProgress: (progress: ResearchProgress) => void;
}
