// Installs the packages if they are missing or stale, then runs the script given as its argument.
// It is JavaScript so that a Node version without TypeScript support still prints the version error.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const [task, ...args] = process.argv.slice(2);

function exitUnlessPassed({ status, error }) {
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

function getModifiedTime(file) {
  return statSync(`${cwd}/${file}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

if (Number.parseInt(process.versions.node) < 26) {
  console.error(
    `Precis needs Node 26 or later to build, and this is ${process.versions.node}. Get it from nodejs.org.`,
  );
  process.exit(1);
}

if (getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json')) {
  exitUnlessPassed(spawnSync('npm ci --include=dev --no-audit --no-fund', { cwd, shell: true, stdio: 'inherit' }));
}

if (task) {
  exitUnlessPassed(spawnSync(process.execPath, [`scripts/${task}.ts`, ...args], { cwd, stdio: 'inherit' }));
}
