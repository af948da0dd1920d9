import { expect, test } from 'vitest';
import { findLazyImports, LAZY_IMPORTS } from './lazyImports.ts';

test('each import() in src has a step that runs it from the package, in browser/lazyImports.spec.ts', () => {
  expect(findLazyImports()).toEqual(new Set(Object.values(LAZY_IMPORTS).flat()));
});
