import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import go from 'highlight.js/lib/languages/go';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';

const LANGUAGES = { bash, c, cpp, csharp, go, java, json, python, rust, sql, typescript, xml, yaml };
for (const [name, grammar] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, grammar);
hljs.registerAliases(['javascript', 'js', 'jsx', 'mjs', 'cjs'], { languageName: 'typescript' });
hljs.registerAliases(['shell', 'console'], { languageName: 'bash' });

// The grammars take quadratic time on some text, above all on long lines. JSON's does not.
const MAX_CODE_LENGTH = 20_000;
const LONG_LINE = /^.{500}/m;

/** Returns HTML with `hljs-` classes, or `undefined` if `language` is unknown or `code` is too long. */
export function highlightCode(code: string, language: string): string | undefined {
  if (code.length > MAX_CODE_LENGTH || !hljs.getLanguage(language)) return undefined;
  if (language !== 'json' && LONG_LINE.test(code)) return undefined;
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}
