// Decides whether the working directory can change which program a command runs. In doubt, it can.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { StdioConfig } from './definition.ts';

/** Each takes its script as the first operand, after any of these options. Other options may load code by name. */
const INTERPRETERS: readonly (readonly [program: RegExp, inertOption: RegExp])[] = [
  [/^(python|pypy)[\d.]*w?$|^py$/, /^-([uBEIOPqsS]+|3[\d.]*)$/],
  [
    /^node(js)?$/,
    /^--(no-warnings|no-deprecation|enable-source-maps|experimental-strip-types|max-old-space-size=\d+)$/,
  ],
  [/^javaw?$/, /^-(jar|Xm[sx]\w+)$/],
  [/^(ruby|perl|php|dotnet)$/, /^-w$/],
];

/** Shells, and tools that read a project, a package or a config file from the working directory. */
const LAUNCHERS = new Set(
  [
    'sh bash zsh dash fish cmd powershell pwsh wsl env',
    'npx npx-cli npm npm-cli pnpm pnpx yarn bun bunx deno tsx ts-node vite-node nodemon corepack',
    'uv uvx pipx poetry pipenv pdm hatch rye conda mamba micromamba pixi mcp fastmcp uvicorn flask',
    'go cargo mvn gradle gradlew sbt lein mix bundle rake composer dnx swift make just task',
    'docker docker-compose podman nix nix-shell direnv dotenv mise asdf volta',
  ].flatMap((names) => names.split(' ')),
);

const SHELL_SCRIPT = /\.(sh|bash|zsh|cmd|bat|ps1)$/i;
/** Variables that tell a runtime where to load code from. */
const LOADER_VARIABLE = /(PATH|OPTS?|OPTIONS|LIB|HOME|PRELOAD|LIBRARIES)$/i;

function getProgramName(file: string): string {
  return path
    .basename(file)
    .toLowerCase()
    .replace(/\.(exe|[cm]?js|py)$/, '');
}

function isLauncher(file: string): boolean {
  return SHELL_SCRIPT.test(file) || LAUNCHERS.has(getProgramName(file));
}

/** True for `./a`, `a/b`, `a.json` and `--config=a.json`; false for a URL, a number or a plain word. */
function isRelativePath(argument: string): boolean {
  const value = argument.replace(/^--?[\w-]+=/, '');
  return !path.isAbsolute(value) && !value.includes('://') && /^\.|[/\\]|\.[a-z]\w*$/i.test(value);
}

function hasRelativeVariable({ env }: StdioConfig): boolean {
  return Object.entries(env).some(([name, value]) => {
    // `hasRelativeSearchPathMatch` checks PATH.
    if (!value || name.toUpperCase() === 'PATH') return false;
    if (!LOADER_VARIABLE.test(name)) return /^\.\.?([/\\]|$)/.test(value);
    return !value.split(path.delimiter).every((entry) => path.isAbsolute(entry));
  });
}

/** Whether the command, arguments or variables of `launch` may name code relative to the working directory. */
export function resolvesFromWorkingDirectory(launch: StdioConfig): boolean {
  const { command, args } = launch;
  const isRelativeCommand = !path.isAbsolute(command) && /[/\\]/.test(command);
  if (isRelativeCommand || isLauncher(command) || args.some(isRelativePath) || hasRelativeVariable(launch)) return true;
  const [, inertOption] = INTERPRETERS.find(([program]) => program.test(getProgramName(command))) ?? [];
  // An unknown program may be a launcher, and a plain word its subcommand or package.
  if (!inertOption) return !args.every((word) => word.startsWith('--') || (path.isAbsolute(word) && !isLauncher(word)));
  const script = args.find((word) => !inertOption.test(word));
  return script === undefined || !path.isAbsolute(script) || isLauncher(script);
}

/** Whether a relative entry of `searchPath` has the command. Windows always searches `.` first. */
export function hasRelativeSearchPathMatch({ command, cwd = '.' }: StdioConfig, searchPath: string): boolean {
  if (path.isAbsolute(command)) return false;
  const isWindows = process.platform === 'win32';
  const extensions = isWindows ? ['', '.com', '.exe', '.bat', '.cmd', '.vbs', '.js'] : [''];
  return [...(isWindows ? ['.'] : []), ...searchPath.split(path.delimiter)]
    .filter((entry) => !path.isAbsolute(entry))
    .some((entry) => extensions.some((extension) => existsSync(path.resolve(cwd, entry, command + extension))));
}
