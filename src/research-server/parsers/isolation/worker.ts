import { parentPort } from 'node:worker_threads';
import { getErrorMessage } from '../../../common/errors.ts';
import { truncateText } from '../../../common/text.ts';
import type { ParsedDocument } from '../blockBuilder.ts';
import { ParseError } from '../errors.ts';
import { maskSecrets } from '../privacy/maskSecrets.ts';
import type { ParseRequest, ParseResponse } from './messages.ts';

async function parse(request: ParseRequest): Promise<ParsedDocument> {
  if (request.format === 'html') return (await import('../html.ts')).parseHtml(request.text);
  if (request.format === 'pdf') return (await import('../pdf.ts')).parsePdf(new Uint8Array(request.bytes));
  return (await import('../docx.ts')).parseDocx(request.bytes);
}

function sendResponse(response: ParseResponse): void {
  parentPort?.postMessage(response);
}

// PDF.js leaves rejections unhandled for damaged fonts and streams that it has already recovered from.
process.on('unhandledRejection', () => {});

parentPort?.on('message', (request: ParseRequest) => {
  parse(request).then(
    (document) => sendResponse({ document }),
    (error: unknown) => {
      const detail = truncateText(maskSecrets(getErrorMessage(error)), 100);
      sendResponse({ error: error instanceof ParseError ? error.details : { code: 'damaged', detail } });
    },
  );
});
