const EXTENSIONS = {
  markdown: 'md markdown mdown mkd rmd qmd',
  mdx: 'mdx',
  restructuredText: 'rst',
  asciidoc: 'adoc asciidoc',
  text: 'txt text',
  csv: 'csv tsv',
  html: 'html htm xhtml',
  pdf: 'pdf',
  docx: 'docx docm dotx',
  notebook: 'ipynb',
  code: `js mjs cjs jsx ts mts cts tsx vue svelte astro py pyi pyx rb php go rs java kt kts scala groovy gradle cs fs vb swift
    m mm c h cc cpp cxx hh hpp hxx cu dart lua pl pm r jl ex exs erl hs ml clj zig nim sol sh bash zsh ps1 sql proto
    graphql tf css scss less cmake json jsonc yaml yml toml`,
};

export type Format = keyof typeof EXTENSIONS;

const FORMATS_BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([format, list]) =>
    list.split(/\s+/).map((each) => [each, format as Format] as const),
  ),
);
const FORMATS_BY_MIME_TYPE = new Map<string, Format>([
  ['text/markdown', 'markdown'],
  ['text/x-markdown', 'markdown'],
  ['text/mdx', 'mdx'],
  ['text/x-rst', 'restructuredText'],
  ['text/asciidoc', 'asciidoc'],
  ['text/csv', 'csv'],
  ['text/tab-separated-values', 'csv'],
  ['text/html', 'html'],
  ['application/xhtml+xml', 'html'],
  ['application/pdf', 'pdf'],
  ['application/vnd.openxmlformats-officedocument.wordprocessingml.document', 'docx'],
  ['application/x-ipynb+json', 'notebook'],
]);
const CODE_MIME_TYPE = /^(?:text|application)\/(?:x-)?(?:javascript|typescript|python|json|yaml|toml|sql|sh)$/;

export interface DocumentType {
  /** A file name or a path. For a URL, its `pathname`. */
  readonly fileName?: string;
  /** A `Content-Type` value, with its `charset` parameter if it has one. */
  readonly mimeType?: string;
}

export function getBaseName(fileName: string): string {
  return fileName.slice(Math.max(fileName.lastIndexOf('/'), fileName.lastIndexOf('\\')) + 1).toLowerCase();
}

export function getExtension(fileName: string): string {
  return /\.([^.]+)$/.exec(getBaseName(fileName))?.[1] ?? '';
}

/** The format of a document, or undefined if no parser reads it. A specific MIME type overrides the file name. */
export function getFormat({ fileName = '', mimeType = '' }: DocumentType): Format | undefined {
  const essence = mimeType.split(';')[0]?.trim().toLowerCase() ?? '';
  const format = FORMATS_BY_MIME_TYPE.get(essence) ?? FORMATS_BY_EXTENSION.get(getExtension(fileName));
  if (format) return format;
  const baseName = getBaseName(fileName);
  if (CODE_MIME_TYPE.test(essence) || /^(?:makefile|dockerfile|gemfile|rakefile)$/.test(baseName)) return 'code';
  return essence.startsWith('text/') || /^(?:readme|licen[cs]e|changelog|notice)$/.test(baseName) ? 'text' : undefined;
}
