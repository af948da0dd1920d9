import { CodedError } from './errors.ts';

/** Characters in a topic or a follow-up question. */
export const MAX_TOPIC_LENGTH = 10_000;

export type TopicErrorDetails = { code: 'emptyTopic' } | { code: 'topicTooLong'; limit: number };

/**
 * Normalizes a topic or a follow-up question to one line without control characters.
 * @throws A `CodedError` with `TopicErrorDetails` if `text` is empty or exceeds `MAX_TOPIC_LENGTH`.
 */
export function parseTopic(text: string): string {
  if (text.trim().length > MAX_TOPIC_LENGTH) {
    const message = `The topic is longer than ${MAX_TOPIC_LENGTH} characters. Shorten it.`;
    throw new CodedError<TopicErrorDetails>({ code: 'topicTooLong', limit: MAX_TOPIC_LENGTH }, message);
  }
  const topic = text
    .toWellFormed()
    .replace(/[\s\p{Cc}\u200b\u200e\u200f]+/gu, ' ')
    .trim();
  if (topic) return topic;
  throw new CodedError<TopicErrorDetails>({ code: 'emptyTopic' }, 'The topic is empty. Give a subject or a question.');
}
