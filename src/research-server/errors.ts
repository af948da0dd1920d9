import { CodedError } from '../common/errors.ts';
import type { TopicErrorDetails } from '../common/topic.ts';
import { formatEnglish } from '../report/format.ts';
import type { ResearchErrorDetails } from '../report/protocol.ts';
import { formatNotice } from '../report/render/labels.ts';

type WorkflowErrorDetails = Exclude<ResearchErrorDetails, TopicErrorDetails>;

const CONTACT_HINT = 'Set PRECIS_WIKI_CONTACT to your own URL or email address.';

function formatErrorMessage(details: WorkflowErrorDetails): string {
  switch (details.code) {
    case 'badLanguage':
      return `"${details.language}" is an invalid wiki language code. Use letters and hyphens, as in "en" or "zh-yue".`;
    case 'noResults': {
      const advice = details.suggestions.length > 0 ? details.suggestions.join('; ') : 'other or fewer words';
      const notices = (details.notices ?? []).map((notice) => ` ${formatNotice(notice, formatEnglish)}`).join('');
      return `Nothing was found for "${details.topic}". Check the spelling, or try: ${advice}.${notices}`;
    }
    case 'documentNotSupplied':
      return details.url === undefined
        ? 'No document was supplied. Pass at least one in the "documents" argument, or choose another source.'
        : `This server does not fetch ${details.url}, and no document was supplied. Pass the page in the "documents" argument.`;
    case 'badWikiUrl':
      return `"${details.url}" is an invalid wiki URL. Set PRECIS_WIKI_URL to an http or https URL.`;
    case 'wikiUnreachable':
      return `${details.host} cannot be reached (${details.detail}). Check the network and the proxy.`;
    case 'wikiForbidden':
      return `${details.host} refused the request (HTTP 403). ${CONTACT_HINT}`;
    case 'wikiRateLimited':
      return `${details.host} is rate limiting requests (HTTP 429). Retry after ${details.retryAfterSeconds} s. ${CONTACT_HINT}`;
    case 'wikiFailed':
      return `${details.host} returned an invalid response (${details.detail}). Check the wiki URL, or retry later.`;
    case 'noFolders':
      return 'There is no folder to research. Launch the server over stdio with --folder PATH.';
    case 'workspaceTooLarge':
      return `The workspace is too large to research (${details.detail}). Choose a smaller folder.`;
    case 'answerNotText':
      return 'The sampling result contains no text. Try again, or use the depth "excerpts".';
    case 'foldersNotOpen':
      return `The report's folders are not open (${details.folders.join(', ')}). Launch the server with --folder PATH for them.`;
    case 'modelRefused':
      return 'The model refused the request. Try another model, or use the depth "excerpts".';
    case 'meaningNotChosen':
      return 'The topic has several meanings and none was chosen. Try again with a more specific topic.';
  }
}

export class ResearchError extends CodedError<WorkflowErrorDetails> {
  constructor(details: WorkflowErrorDetails) {
    super(details, formatErrorMessage(details));
  }
}

/** Whether `error` means that a source did not respond correctly, as opposed to having no results. */
export function isSourceError(error: unknown): boolean {
  const codes = ['wikiUnreachable', 'wikiFailed', 'wikiRateLimited', 'wikiForbidden'];
  return error instanceof ResearchError && codes.includes(error.details.code);
}
