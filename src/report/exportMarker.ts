/** An unused link definition, which no Markdown renderer shows. It follows the title. */
export const MARKDOWN_EXPORT_MARKER = '[//]: # (Exported by Precis)';
export const HTML_EXPORT_MARKER = '<meta name="generator" content="Precis">';

// Formatters replace the parentheses with quotes, and note-taking tools prepend front matter.
const MARKER_LINE = /^\[\/\/\]: # [("']Exported by Precis[)"']/m;
const FRONT_MATTER = /^---\r?\n[^]*?\n---\s+/;
const TITLE = /^# .*\s+/;
const HTML_HEAD_LENGTH = 1000;

// Exports from before the marker are recognised by their fixed English and French text.
const UNMARKED_HTML_POLICY = /default-src 'none'; style-src 'sha256-[\w+/=]+'; base-uri 'none'; form-action 'none'/;
const UNMARKED_SOURCE_LIST = /^## Sources\s+[-*] .*, (?:read|lue? le) \d{4}-\d\d-\d\d/m;
const UNMARKED_NOTES = [
  'This is a check of wording, not of truth.',
  'These are excerpts, not a summary. No model was used.',
  'Some of this report’s citations have not been checked.',
  'Cette vérification porte sur les mots, pas sur la vérité.',
  'Ce sont des extraits, pas un résumé. Aucun modèle n’a été utilisé.',
  'Certaines citations de ce rapport n’ont pas été vérifiées.',
];

/**
 * Whether `fileText` is a report that Precis exported, as Markdown or HTML.
 * A document of the user's own with a report pasted below its text is not.
 */
export function isPrecisExport(fileText: string): boolean {
  const text = fileText.trimStart().replace(FRONT_MATTER, '');
  if (/^<!doctype html>/i.test(text)) {
    const head = text.slice(0, HTML_HEAD_LENGTH);
    if (/<meta name="generator" content="Precis"/.test(head)) return true;
    return UNMARKED_HTML_POLICY.test(head) && text.includes('<p class="facts" dir="auto">');
  }
  const body = text.replace(TITLE, '');
  const markerIndex = body.search(MARKER_LINE);
  return markerIndex === -1 ? TITLE.test(text) && isUnmarkedExportBody(body) : markerIndex === 0;
}

function isUnmarkedExportBody(body: string): boolean {
  if (!UNMARKED_NOTES.some((note) => body.includes(note)) || !UNMARKED_SOURCE_LIST.test(body)) return false;
  // A second title after some prose is that of a pasted report. A model's own title precedes all prose.
  const prose = body.replaceAll(/^```[^]*?^```|^>.*/gm, '').trimStart();
  return !prose.includes('\n# ');
}
