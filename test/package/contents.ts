/** Strings that survive minifying, and that only these libraries hold. */
const HEAVY_LIBRARIES = {
  claude: 'anthropic-version',
  mcp: 'notifications/roots/list_changed',
  zod: '$ZodError',
  markdown: 'html_inline',
};

export function findHeavyLibraries(code: string): string[] {
  return Object.entries(HEAVY_LIBRARIES).flatMap(([name, mark]) => (code.includes(mark) ? [name] : []));
}
