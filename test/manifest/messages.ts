import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { runInNewContext } from 'node:vm';
import { projectRoot } from '../support/tools.ts';

export const readText = (file: string) => readFileSync(path.join(projectRoot, file), 'utf8');
export const readJson = (file: string) => JSON.parse(readText(file));

const CALL = /\bt\(\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^)]*)/g;

/** The first argument, as written, of every call that words a message. */
export function findMessageArguments() {
  return readdirSync(path.join(projectRoot, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .toSorted()
    .flatMap((file) => [...readText(path.join('src', file)).matchAll(CALL)].map((call) => call[1]!));
}

export const isLiteral = (argument: string) => /^['"]/.test(argument);

export function findMessages(): string[] {
  return [
    ...new Set(
      findMessageArguments()
        .filter(isLiteral)
        .map((literal) => runInNewContext(literal)),
    ),
  ];
}
