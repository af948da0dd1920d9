import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { raceAbort } from '../../common/abort.ts';
import { CodedError, getErrorMessage, getRootCause } from '../../common/errors.ts';
import type { SuppliedDocument } from '../../report/suppliedDocument.ts';
import type { PageErrorDetails } from './errors.ts';
import { isPrivateAddress } from './privateAddress.ts';

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const MEDIA_TYPE = /^(?:image|audio|video|font)\/[^;]*/i;
const HEADERS = {
  accept: 'text/html, application/xhtml+xml, application/pdf, text/*;q=0.9, */*;q=0.5',
  'accept-encoding': 'gzip, br',
  'user-agent': 'Mozilla/5.0 (compatible; Precis)',
  // A pooled socket would bypass `lookup`.
  connection: 'close',
};
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

export interface PageFetchOptions {
  readonly resolveHost: (hostname: string) => Promise<LookupAddress[]>;
  readonly isPrivateAddress: (address: string) => boolean;
  /** For all redirects and the body together. */
  readonly timeoutMs: number;
  /** After decompression. */
  readonly maxBytes: number;
}

const DEFAULT_OPTIONS: PageFetchOptions = {
  resolveHost: (hostname) => lookup(hostname, { all: true }),
  isPrivateAddress,
  timeoutMs: 60_000,
  maxBytes: 20e6,
};

function throwPageError(details: PageErrorDetails): never {
  throw new CodedError(details);
}

/**
 * The editor applies its proxy and certificates to `http` as to `fetch`, but only `http` takes a `lookup`.
 * That pins the connection to the checked `addresses`, which prevents DNS rebinding.
 */
function sendRequest(url: URL, addresses: Promise<LookupAddress[]>, signal: AbortSignal): Promise<IncomingMessage> {
  const lookupPinned: LookupFunction = (_hostname, { all }, callback) =>
    void addresses.then(
      (list) => (all ? callback(null, list) : callback(null, list[0]?.address ?? '', list[0]?.family)),
      (error: NodeJS.ErrnoException) => callback(error, []),
    );
  return new Promise((resolve, reject) => {
    const client = url.protocol === 'https:' ? https : http;
    client.get(url, { headers: HEADERS, lookup: lookupPinned, signal }, resolve).on('error', reject);
  });
}

async function followRedirects(
  url: string,
  options: PageFetchOptions,
  signal: AbortSignal,
): Promise<{ response: IncomingMessage; finalUrl: URL }> {
  let current = new URL(url);
  const typedHostname = current.hostname;
  let hasVisitedPublicHost = false;
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const hostname = current.hostname.replaceAll(/[[\]]/g, '');
    const family = isIP(hostname);
    const resolution = family ? Promise.resolve([{ address: hostname, family }]) : options.resolveHost(hostname);
    // Behind a proxy, a public name may not resolve locally.
    const addresses = await raceAbort(
      resolution.catch(() => []),
      signal,
    );
    const privateCount = addresses.filter(({ address }) => options.isPrivateAddress(address)).length;
    const target = current.href;
    if (hasVisitedPublicHost && privateCount > 0) throwPageError({ code: 'pageRedirectPrivate', url, target });
    if (addresses.length === 0 && current.hostname !== typedHostname)
      throwPageError({ code: 'pageRedirectUnresolved', url, target });
    hasVisitedPublicHost ||= addresses.length === 0 || privateCount < addresses.length;

    const response = await raceAbort(sendRequest(current, resolution, signal), signal);
    const { location } = response.headers;
    if (!REDIRECT_STATUSES.has(response.statusCode ?? 0) || location === undefined)
      return { response, finalUrl: current };
    response.destroy();
    // Node decodes header bytes as Latin-1, and servers send UTF-8.
    const next = URL.parse(Buffer.from(location, 'latin1').toString(), current.href);
    if (!next || !/^https?:$/.test(next.protocol) || next.username || next.password)
      throwPageError({ code: 'pageRedirectInvalid', url, target: location });
    current = next;
  }
  return throwPageError({ code: 'pageRedirectLimit', url, limit: MAX_REDIRECTS });
}

async function readBody(url: string, response: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const { statusCode: status = 0, headers } = response;
  if (status < 200 || status > 299) throwPageError({ code: 'pageHttpError', url, status });
  const type = MEDIA_TYPE.exec(headers['content-type'] ?? '')?.[0];
  if (type) throwPageError({ code: 'pageTypeUnsupported', url, type });
  const decompressor = DECOMPRESSORS.get(headers['content-encoding']?.toLowerCase() ?? '')?.();
  // The iteration below receives any error of the pipeline.
  const body: Readable = decompressor ? pipeline(response, decompressor, () => {}) : response;
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throwPageError({ code: 'pageTooLarge', url, megabytes: maxBytes / 1e6 });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * Fetches the HTTP(S) `url`, which the user must have typed or confirmed, without cookies or credentials.
 * @throws A `CodedError` with `PageErrorDetails`, or `signal.reason`.
 */
export async function fetchPage(
  url: string,
  signal: AbortSignal,
  overrides: Partial<PageFetchOptions> = {},
): Promise<SuppliedDocument> {
  const options = { ...DEFAULT_OPTIONS, ...overrides };
  const { username, password, host } = new URL(url);
  if (username || password) throwPageError({ code: 'pageUrlHasCredentials', host });
  const timeout = AbortSignal.timeout(options.timeoutMs);
  const combinedSignal = AbortSignal.any([signal, timeout]);
  try {
    const { response, finalUrl } = await followRedirects(url, options, combinedSignal);
    const body = await readBody(url, response, options.maxBytes).finally(() => response.destroy());
    // A body that ends with its connection is truncated by an abort, without an error.
    combinedSignal.throwIfAborted();
    // Download endpoints label a PDF as `application/octet-stream`.
    const mimeType = body.toString('latin1', 0, 5) === '%PDF-' ? 'application/pdf' : response.headers['content-type'];
    const citedUrl = finalUrl.href === new URL(url).href ? url : finalUrl.href;
    return { title: citedUrl, url: citedUrl, mimeType, blob: body.toString('base64') };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof CodedError) throw error;
    if (timeout.aborted) throwPageError({ code: 'pageTimeout', url, seconds: options.timeoutMs / 1000 });
    return throwPageError({ code: 'pageUnreachable', url, detail: getErrorMessage(getRootCause(error)).trim() });
  }
}
