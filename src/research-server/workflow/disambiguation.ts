import { inputRequired, inputResponse } from '@modelcontextprotocol/server';
import { ResearchError } from '../errors.ts';
import type { MeaningChoice, QueryAmbiguity } from '../sources/sourceProvider.ts';
import type { InputRequiredStep, InputResponses } from './state.ts';

/** Enters the `disambiguate` phase: a form elicitation that lists the meanings of `topic`. */
export function requestMeaning(topic: string, { meanings, continuation }: QueryAmbiguity): InputRequiredStep {
  const elicitation = inputRequired.elicit({
    message: `"${topic}" has several meanings. Which one do you want?`,
    requestedSchema: {
      type: 'object',
      properties: { meaning: { type: 'string', title: 'Meaning', enum: meanings } },
      required: ['meaning'],
    },
  });
  return { requests: { meaning: elicitation }, state: { phase: 'disambiguate', meanings, continuation } };
}

/** @throws `meaningNotChosen` unless the user accepted the elicitation with one of `meanings`. */
export function parseMeaningChoice(
  { meanings, continuation }: QueryAmbiguity,
  responses: InputResponses,
): MeaningChoice {
  const response = inputResponse(responses, 'meaning');
  const selected = response.kind === 'elicit' && response.action === 'accept' && response.content?.['meaning'];
  const meaning = meanings.find((candidate) => candidate === selected);
  if (!meaning) throw new ResearchError({ code: 'meaningNotChosen' });
  return { meaning, meanings, continuation };
}
