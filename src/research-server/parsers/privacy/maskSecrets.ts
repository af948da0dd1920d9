const MASK = '[REDACTED]';

/** Tokens that their issuer's prefix identifies. In a string literal, one may follow an escape such as `\n`. */
const PREFIXED_TOKEN = new RegExp(
  String.raw`(\b|\\[nrt])(?:${[
    String.raw`sk-(?:ant-|proj-|svcacct-|or-)[\w-]{20,}`,
    String.raw`sk-[A-Za-z\d]{32,}`,
    String.raw`[sr]k_(?:live|test)_\w{16,}`,
    String.raw`(?:gh[pousr]|hf|npm|whsec|gsk|shpat|dop_v1|lin_api)_[A-Za-z\d]{30,}`,
    String.raw`github_pat_\w{30,}`,
    String.raw`(?:glpat|xox[abeprs]|xapp|GOCSPX|pypi(?=-AgE))-[\w-]{20,}`,
    String.raw`A[KS]IA[A-Z\d]{16}\b`,
    String.raw`AIza[\w-]{35}`,
    String.raw`ya29\.[\w-]{30,}`,
    String.raw`SG\.[\w-]{22}\.[\w-]{43}`,
    String.raw`eyJ(?<!-eyJ)[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]*`,
    String.raw`hooks\.slack\.com/services/[\w/]{30,}`,
    String.raw`discord\.com/api/webhooks/[\w/-]{30,}`,
  ].join('|')})`,
  'g',
);
/** Without an END line, the key extends over the base64 lines that follow. */
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----)[^]){0,10000}(?=-----END)|(?:(?:[\s\0]|\\n){1,80}[A-Za-z\d+/=]{16,}){1,500})/g;
const URL_PASSWORD = /(:\/\/[^\s\0:/@]{0,100}:)([^\s\0/]{1,200})(?=@[\w[])/g;
const AUTHORIZATION = /\b((?:Bearer|Basic) )([\w.~+/=-]{16,})/g;
/** A name that denotes a secret, an assignment operator, and a quoted or bare value. */
const ASSIGNMENT =
  /((?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|secret|private|account|auth|encryption|signing|license)[_ -]?key|[?&]sig)(?:_base)?[\\"'[\]]{0,3}(?:(?: ?: ?&?(?:'static )?| )(?:str|string))?[ \t]{0,20}(?::=|=>|[:=]|is(?= ))[ \t]{0,20}(?:[bru@\\](?=["']))?)(?:(["'`])([^\s\0"'`][^\n"'`\0]{3,500})\2|([^\s\0"'`,;&(){}<>[\]]{6,500})(?![^\s\0,;&"'`)]))/gi;
/** An upper-case name whose value follows as an argument, after a space, in a YAML `value` field or after `_PASS=`. */
const CONSTANT_VALUE =
  /((?:PASSWORD|_PASS|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)(?:["'], ?(?=["'])|["']?\s{1,40}value: |(?<=_PASS)(?: ?= ?|: )| )["']?)([\w+/=.!@#%^~-]{6,500})(?![^\s\0"',;)])/g;
const PLACEHOLDER =
  /^[$%<{[]|\$\{|\{\{|your|example|changeme|placeholder|x{4}|\*{3}|\.{3}|^(?:password|passwd|pass|secret|string|none|null|true|false)$/i;
const PATH = /^(?:\/[A-Za-z][a-z\d._-]*)+\/?$/;
/** A typed array, a constant or a property. */
const CODE_REFERENCE = /^(?:\w+\dArray|[A-Z]+\d?(?:_[A-Z\d]+)+|[a-z_]\w{0,15}(?:\??\.[A-Za-z_]\w{0,25})+!?)$/;

function isRandom(value: string): boolean {
  if (value.length < 16 || /\s|:\/\//.test(value) || isIdentifier(value)) return false;
  return /\d/.test(value) ? /[a-z]/i.test(value) : (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 6;
}

/** Whether `value` consists of words, as in `config.oauth2Token` or `refresh-token-v2`. */
function isIdentifier(value: string): boolean {
  if (/[^\w.:/$?!-]/.test(value)) return false;
  const words = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  return words.filter((word) => /^\d/.test(word)).length <= 1 && value.length / words.length > 3.5;
}

function isSecretValue(prefix: string, value: string, isQuoted: boolean): boolean {
  if (PLACEHOLDER.test(value) || PATH.test(value) || (!isQuoted && CODE_REFERENCE.test(value))) return false;
  if (!/^(?:pass|pwd)/i.test(prefix)) return isRandom(value);
  // People choose words as passwords, so these need not look random.
  if (isQuoted) return !/password/i.test(value) || /\d/.test(value);
  return /^[A-Z]+(?:=|: )$/.test(prefix) || /[\d!@#%^]/.test(value);
}

/** Stricter than `isSecretValue`, since prose and lists of names also match `CONSTANT_VALUE`. */
function isSecretConstant(prefix: string, value: string): boolean {
  if (PLACEHOLDER.test(value) || PATH.test(value) || CODE_REFERENCE.test(value)) return false;
  return isRandom(value) || (/^_?PASS/.test(prefix) && /\d/.test(value) && /[a-z]/i.test(value));
}

/** Replaces keys, tokens and passwords in `text` with `MASK`. Line breaks and NUL characters are preserved. */
export function maskSecrets(text: string): string {
  return text
    .replace(PRIVATE_KEY, (_match, begin: string, body: string) => begin + body.replaceAll(/[A-Za-z\d+/=]{4,}/g, MASK))
    .replace(PREFIXED_TOKEN, `$1${MASK}`)
    .replace(URL_PASSWORD, (match, prefix: string, value: string) => (PLACEHOLDER.test(value) ? match : prefix + MASK))
    .replace(AUTHORIZATION, (match, prefix: string, value: string) => (isRandom(value) ? prefix + MASK : match))
    .replace(ASSIGNMENT, (match, prefix: string, quote: string = '', quoted?: string, bare?: string) =>
      isSecretValue(prefix, quoted ?? bare ?? '', quoted !== undefined) ? `${prefix}${quote}${MASK}${quote}` : match,
    )
    .replace(CONSTANT_VALUE, (match, prefix: string, value: string) =>
      isSecretConstant(prefix, value) ? prefix + MASK : match,
    );
}
