import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/tools.ts';
import { readText } from './messages.ts';

// The settings have `window` scope, so `WorkspaceConfiguration.get` returns a value that a workspace can set.
test('getConfiguration is called only to inspect user values, read the research language and save a setting', () => {
  const uses = readdirSync(path.join(projectRoot, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) =>
      Array.from(
        readText(path.join('src', file)).matchAll(/\bgetConfiguration\b(?:\(\)\.\w+\(\w+)?/g),
        ([call]) => `${path.basename(file)}: ${call}`,
      ),
    );
  expect(uses.toSorted()).toEqual([
    'settings.ts: getConfiguration().get(WORKSPACE_SETTING',
    'settings.ts: getConfiguration().update(settingId',
    'userSettings.ts: getConfiguration().inspect(settingId',
  ]);
});
