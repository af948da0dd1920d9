import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/tools.ts';

const read = (file: string) => readFileSync(path.join(projectRoot, file), 'utf8');
const removeIndentation = (code: string) => code.replaceAll(/^ +/gm, '');

test.for(['docs/tutorial.md', 'docs/tutorial.fr.md'])('the code in %s is the examples’ own', (page) => {
  const examples = removeIndentation(read('examples/sampling-server.ts') + read('examples/sampling_server.py'));
  const quoted = [...read(page).matchAll(/```(?:ts|python)\n(.*?)```/gs)].map(([, code]) => removeIndentation(code));
  expect(quoted).toHaveLength(3);
  for (const code of quoted) expect(examples).toContain(code);
});

test('every relative link in the README and the docs leads to a file', () => {
  const pages = readdirSync(path.join(projectRoot, 'docs')).filter((name) => name.endsWith('.md'));
  const targets = ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) => {
    const prose = read(page).replaceAll(/```.*?```|`[^`]*`/gs, '');
    return [...prose.matchAll(/\]\((?!\w+:)([^)#]+)/g)].map(([, target]) => path.join(path.dirname(page), target));
  });
  expect(targets.length).toBeGreaterThan(0);
  expect(targets.filter((target) => !existsSync(path.join(projectRoot, target)))).toEqual([]);
});
