import type { Anthropic } from '@anthropic-ai/sdk';
import { createUnsupportedRequestError } from './adaptations.ts';

const MAX_BASE64_LENGTH = 10 * 1024 * 1024;
const MAX_DIMENSION = 8000;

type ImageSource = Anthropic.Base64ImageSource;
type ImageDimensions = [width: number, height: number];

function readJpegDimensions(bytes: Buffer): ImageDimensions {
  for (let offset = 2; ;) {
    const marker = bytes.readUInt8(offset + 1);
    const isFrame = marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) return [bytes.readUInt16BE(offset + 7), bytes.readUInt16BE(offset + 5)];
    // 0xff is padding; any other marker starts a segment that gives its own length.
    offset += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(offset + 2);
  }
}

function readWebpDimensions(bytes: Buffer): ImageDimensions {
  const variant = bytes.toString('latin1', 12, 16);
  if (variant === 'VP8X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (variant !== 'VP8L') return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}

const FORMATS: readonly {
  type: ImageSource['media_type'];
  signature: RegExp;
  readDimensions: (bytes: Buffer) => ImageDimensions;
}[] = [
  {
    type: 'image/png',
    signature: /^89504e470d0a1a0a/,
    readDimensions: (b) => [b.readUInt32BE(16), b.readUInt32BE(20)],
  },
  { type: 'image/gif', signature: /^474946383[79]61/, readDimensions: (b) => [b.readUInt16LE(6), b.readUInt16LE(8)] },
  { type: 'image/jpeg', signature: /^ffd8ff/, readDimensions: readJpegDimensions },
  { type: 'image/webp', signature: /^52494646.{8}57454250/, readDimensions: readWebpDimensions },
];

/** Detects the media type from the file signature. Throws `invalidRequest` for an unsupported format or size. */
export function toImageSource(base64: string): ImageSource {
  const bytes = Buffer.from(base64, 'base64');
  const format = FORMATS.find(({ signature }) => signature.test(bytes.toString('hex', 0, 12)));
  if (!format)
    throw createUnsupportedRequestError(
      'An image is not JPEG, PNG, GIF or WebP, the only formats that Claude supports.',
    );
  // Re-encoded, since MCP allows line breaks and missing padding.
  const data = bytes.toString('base64');
  if (data.length > MAX_BASE64_LENGTH)
    throw createUnsupportedRequestError('An image is over 10 MB in base64, the maximum that Claude supports.');
  let dimensions: ImageDimensions;
  try {
    dimensions = format.readDimensions(bytes);
  } catch {
    throw createUnsupportedRequestError('An image is damaged: its data ends before its dimensions.');
  }
  if (Math.max(...dimensions) > MAX_DIMENSION) {
    throw createUnsupportedRequestError(
      `An image is ${dimensions.join(' by ')} pixels, and Claude supports at most ${MAX_DIMENSION} per side.`,
    );
  }
  return { type: 'base64', media_type: format.type, data };
}
