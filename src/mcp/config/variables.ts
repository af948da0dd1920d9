import os from 'node:os';
import path from 'node:path';
import { ConfigError, type VariableErrorCode } from '../errors.ts';
import type { WorkspaceFolderInfo } from './definition.ts';

/** `${name}` or `${name:argument}`, whose argument may hold one more. Other `${…}` belongs to a script. */
const VARIABLE = /\$\{\s*([A-Za-z_]\w*|\/)(?:([:.])((?:\$\{[^{}]*\}|[^{}])*))?\s*\}/g;

export interface VariableScope {
  /** Without a name, the folder that the definition belongs to. */
  getFolder(name?: string): WorkspaceFolderInfo | undefined;
  getVariable(name: string, written: string): string | undefined;
  getInput(id: string, written: string): string;
}

/** Expands VS Code, Cursor and Claude Code variables in `text`. Substituted values are not expanded again. */
export function expandVariables(text: string, scope: VariableScope): string {
  return text.replaceAll(VARIABLE, (written: string, name: string, separator?: string, argument?: string) => {
    const fail = (kind: VariableErrorCode): never => {
      throw new ConfigError({ code: kind, variable: written });
    };
    const readVariable = (variable: string, fallback?: string): string => {
      const value = scope.getVariable(variable, written);
      return fallback === undefined ? (value ?? fail('unsetVariable')) : value || expandVariables(fallback, scope);
    };
    if (separator === '.') return fail('unknownVariable');
    const fallback = argument?.startsWith('-') ? argument.slice(1) : undefined;
    switch (name) {
      case 'userHome':
        return os.homedir();
      case 'pathSeparator':
      case '/':
        return path.sep;
      case 'workspaceFolder':
      case 'workspaceRoot':
      case 'CLAUDE_PROJECT_DIR':
      case 'workspaceFolderBasename': {
        const folder = scope.getFolder(fallback === undefined ? argument : undefined);
        if (!folder) return fallback === undefined ? fail('noFolder') : expandVariables(fallback, scope);
        return name === 'workspaceFolderBasename' ? path.basename(folder.path) : folder.path;
      }
      case 'input':
        return scope.getInput(argument?.trim() ?? '', written);
      case 'env': {
        const [variable = '', otherwise] = (argument ?? '').split(/:-(.*)/s);
        return readVariable(variable.trim(), otherwise);
      }
      default:
        return argument === undefined || fallback !== undefined
          ? readVariable(name, fallback)
          : fail('unknownVariable');
    }
  });
}

export function expandHome(text: string): string {
  return text.replace(/^~(?=$|[/\\])/, () => os.homedir());
}

/** The ids of the inputs that any text in `value` mentions. */
export function findInputIds(value: unknown): string[] {
  const mentions = JSON.stringify(value).matchAll(/\$\{\s*input:([^{}]*)\}/g);
  return [...new Set(Array.from(mentions, ([, id = '']) => id.trim()))];
}
