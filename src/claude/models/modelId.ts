const LINE = '(?<line>haiku|sonnet|opus|fable|mythos)';
/** One or two digits each, so that a date or a suffix such as `1m` is not read as the minor version. */
const VERSION = String.raw`(?<major>\d{1,2})(?:-(?<minor>\d{1,2})(?![\da-z]))?(?![\da-z])`;
const ID_PATTERNS = [new RegExp(`claude-${VERSION}-${LINE}`), new RegExp(`${LINE}-?${VERSION}`), new RegExp(LINE)];

export interface ModelId {
  /** The same for every spelling of a model: `claude-haiku-4-5`. */
  readonly shortId: string;
  readonly line: string | undefined;
  /** `major * 100 + minor`, or 0 if the id has none. */
  readonly version: number;
}

/** Parses `us.anthropic.claude-haiku-4-5-20251001-v1:0`, `anthropic/Claude-Haiku-4.5`, `claude-4-5-haiku@20251001`… */
export function parseModelId(id: string): ModelId {
  const normalized = id.toLowerCase().replaceAll(/[._ ]/g, '-');
  const groups = ID_PATTERNS.map((pattern) => pattern.exec(normalized)?.groups).find((match) => match !== undefined);
  const { line, major, minor = '0' } = groups ?? {};
  if (major === undefined) return { shortId: normalized, line, version: 0 };
  // Fast mode has a price of its own.
  const suffix = (minor === '0' ? '' : `-${minor}`) + (/\bfast\b/.test(normalized) ? '-fast' : '');
  return { shortId: `claude-${line}-${major}${suffix}`, line, version: Number(major) * 100 + Number(minor) };
}
