import { type InboundMessage, parseMessages } from '../../../common/jsonRpc.ts';
import { JsonDepthScanner } from '../jsonDepth.ts';

const OPEN_BRACE = 0x7b;

/**
 * Extracts the message from a line of stdout. A banner without a newline may precede the first
 * response. After that, a line with a prefix is a log line that quotes a message.
 */
export function readMessage(line: Buffer, isFirst: boolean): InboundMessage | 'tooDeep' {
  const start = line.indexOf(OPEN_BRACE);
  if (start === -1 || !line.includes('"jsonrpc"')) return {};
  const json = line.subarray(start);
  if (new JsonDepthScanner().exceedsMaxDepth(json)) return 'tooDeep';
  const hasPrefix = line.toString('utf8', 0, start).trim() !== '';
  if (hasPrefix && !isFirst) return {};
  const [inbound = {}] = parseMessages(json.toString());
  return hasPrefix && (!inbound.message || 'method' in inbound.message) ? {} : inbound;
}
