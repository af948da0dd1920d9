export const EXPORT_STYLE = `
:root { color-scheme: light dark; --muted: #59636e; --line: #d1d9e0; --tint: #f6f8fa; --link: #005fb8; --warn: #895503;
  --keyword: #0000ff; --string: #a31515; --comment: #007000; --number: #087a50; --name: #795e26; }
@media screen and (prefers-color-scheme: dark) {
  :root { --muted: #a6adb5; --line: #3d444d; --tint: #1f2328; --link: #4daafc; --warn: #e2c08d;
    --keyword: #6cb0e8; --string: #ce9178; --comment: #7fb069; --number: #b5cea8; --name: #dcdcaa; }
}
html { background: Canvas; }
body { margin: 0; font: 1rem/1.65 system-ui, sans-serif; overflow-wrap: break-word; }
main { max-width: 44rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; }
h1, h2, h3 { line-height: 1.25; }
h1 { margin-bottom: 0.25em; }
h2 { margin-top: 1.8em; font-size: 1.3em; }
a { color: var(--link); }
.facts, .address, footer { color: var(--muted); }
.facts, footer { font-size: 0.9em; }
footer { margin-top: 3em; border-top: 1px solid var(--line); }
footer ul { padding: 0; list-style: none; }
footer li { margin: 0.8em 0; }
:target { outline: 2px solid var(--link); outline-offset: 4px; }
.citation { font-size: 0.8em; text-decoration: none; unicode-bidi: isolate; }
.note { padding: 0.5em 0.9em; border-inline-start: 3px solid var(--link); background: var(--tint); }
.note.warning { border-color: var(--warn); font-size: 0.9em; }
.flagged { text-decoration: underline wavy var(--warn) 1px; text-underline-offset: 0.25em; }
.flag { color: var(--warn); }
blockquote { margin: 0.4em 0; padding-inline-start: 1em; border-inline-start: 3px solid var(--line); }
footer blockquote { white-space: pre-wrap; }
code { font: 0.9em ui-monospace, monospace; }
pre { padding: 0.8em 1em; border-radius: 6px; background: var(--tint); white-space: pre-wrap; }
.table { overflow-x: auto; }
table { border-collapse: collapse; }
th, td { padding: 0.3em 0.8em; border-bottom: 1px solid var(--line); text-align: start; }
.align-right { text-align: right; }
.align-center { text-align: center; }
.hljs-keyword, .hljs-literal, .hljs-name, .hljs-type { color: var(--keyword); }
.hljs-string, .hljs-regexp { color: var(--string); }
.hljs-comment { color: var(--comment); }
.hljs-number { color: var(--number); }
.hljs-title, .hljs-built_in, .hljs-attr { color: var(--name); }
`;
