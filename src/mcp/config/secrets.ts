import { unescape } from 'node:querystring';
import { isObject, type JsonObject } from '../../common/json.ts';
import { mapValues } from '../json.ts';
import type { TransportConfig } from './definition.ts';

const SECRET_NAME = /key|token|secret|passw|passphrase|auth|credential|cookie|_pwd$|(^|_)(pat|pass|dsn)$/i;
const SECRET_METADATA_NAME = /[_-](file|path|dir|port|mode|type|id|sock)$|ur[li]$|max.?tokens|^no-/i;
const SECRET_ONLY_IN_QUERY = /^(code|sig|signature)$/i;
const BOOLEAN_VALUE = /^(true|false|none|)$/i;

/** Excluding the brace keeps the colon of a variable, as in `//${env:USER}@`, from matching as a password separator. */
const PASSWORD_IN_URL = /(:\/\/[^\s/:@{]*:)([^\s/@]+)(?=@)/g;
const QUERY_PARAMETER = /([?&]([\w.-]+)=)([^\s&#"'\\]+)/g;
const UUID_OR_HASH = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{32}/i;
const URL_PATH = /^(https?:\/\/[^/?#]+)([^?#]*)/i;
/** A URL that ends in a file name is a script to download, so a hash in its path is public. */
const SERVER_URL = /^https?:\/\/(?![^/]+\/[^?#]*\.\w+$)/i;
const OPTION = /^(--?([\w-]+)=)(.*)$/s;
const ASSIGNMENT = /^(([\w-]+)=)(.*)$/s;
const HEADER = /^(([\w-]+):\s*)(.*)$/s;

/** Returns the replacement for `secret`. */
type SecretReplacer = (secret: string, name: string) => string;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !SECRET_METADATA_NAME.test(name);
}

/** Replaces the password and the secret query parameters of each URL in `text`. */
export function replaceInUrls(text: string, replace: SecretReplacer): string {
  return text
    .replaceAll(PASSWORD_IN_URL, (_all, start: string, password: string) => start + replace(password, 'password'))
    .replaceAll(QUERY_PARAMETER, (all, start: string, name: string, value: string) =>
      (isSecretName(name) || SECRET_ONLY_IN_QUERY.test(name)) && !BOOLEAN_VALUE.test(value)
        ? start + replace(value, name)
        : all,
    );
}

export function replaceInValue(value: string, name: string, replace: SecretReplacer): string {
  return isSecretName(name) && !BOOLEAN_VALUE.test(value) ? replace(value, name) : replaceInUrls(value, replace);
}

/** Replaces each value in `entry` whose name or position identifies it as a secret. */
export function replaceSecrets(entry: JsonObject, replace: SecretReplacer): JsonObject {
  const replaceValue = (value: unknown, name: string): unknown =>
    typeof value === 'string' ? replaceInValue(value, name, replace) : value;
  return mapValues(entry, (part, key) => {
    if (key === 'url' && typeof part === 'string') return replaceInServerUrl(part, replace);
    if (key === 'args' && Array.isArray(part)) {
      return part.map((word: unknown, index) =>
        typeof word === 'string' ? replaceInArgument(word, String(part[index - 1]), replace) : word,
      );
    }
    return ['env', 'headers', 'oauth'].includes(key) && isObject(part) ? mapValues(part, replaceValue) : part;
  });
}

/** The secrets in `launch`, in each encoding in which a server may echo them. */
export function findSecrets(launch: TransportConfig): string[] {
  const secrets: string[] = [];
  replaceSecrets({ ...launch }, (secret) => {
    const bare = secret.replace(/^(Bearer|Basic) +/i, '');
    secrets.push(bare, unescape(bare));
    return secret;
  });
  return secrets;
}

/** Unlike a long name, a key has separate runs of digits, and either mixed case or no separator. */
function isRandomToken(word: string): boolean {
  if (UUID_OR_HASH.test(word)) return true;
  return word.length >= 20 && /\d\D+\d/.test(word) && /[a-z][A-Z]|[a-zA-Z\d]{20}/.test(word);
}

/** Hosted servers often give each user a URL with a key in its path. */
function replaceInServerUrl(url: string, replace: SecretReplacer): string {
  const replaceSegment = (segment: string): string => (isRandomToken(segment) ? replace(segment, 'key') : segment);
  return replaceInUrls(url, replace).replace(
    URL_PATH,
    (_all, origin: string, path: string) => origin + path.split('/').map(replaceSegment).join('/'),
  );
}

function replaceInArgument(word: string, previous: string, replace: SecretReplacer): string {
  const [, start, option = '', value = ''] = OPTION.exec(word) ?? [];
  if (start) return start + replaceInOption(value, option, replace);
  const [, flag = ''] = /^--?([\w-]+)$/.exec(previous) ?? [];
  return word.startsWith('-') ? word : replaceInOption(word, flag, replace);
}

/** An option may carry a name of its own, as in `-e TOKEN=…` and `--header "Authorization: …"`. */
function replaceInOption(value: string, option: string, replace: SecretReplacer): string {
  if (!isSecretName(option) && SERVER_URL.test(value)) return replaceInServerUrl(value, replace);
  const [, start, name = '', inner = ''] = (/^(H|headers?)$/.test(option) ? HEADER : ASSIGNMENT).exec(value) ?? [];
  return start && !isSecretName(option)
    ? start + replaceInValue(inner, name, replace)
    : replaceInValue(value, option, replace);
}
