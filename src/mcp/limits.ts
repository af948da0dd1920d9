import { MEGABYTE } from '../common/jsonRpc.ts';

export { MAX_MESSAGE_BYTES, MEGABYTE } from '../common/jsonRpc.ts';

const MINUTE_MS = 60_000;

export const MAX_NESTING = 200;
export const MAX_CONFIG_BYTES = 2 * MEGABYTE;
/** Tools, prompts or resources of one server. */
export const MAX_LIST_ITEMS = 50_000;
/** `input_required` rounds in one call. */
export const MAX_ROUNDS = 200;
/** Pending form and URL elicitations from one server. */
export const MAX_PENDING_ELICITATIONS = 20;

/** Long, because a first `npx` or `docker` start downloads the server. The user can cancel earlier. */
export const START_TIMEOUT_MS = 15 * MINUTE_MS;
/** The maximum time without a response or progress. It is paused during sampling and elicitation. */
export const IDLE_TIMEOUT_MS = 10 * MINUTE_MS;
