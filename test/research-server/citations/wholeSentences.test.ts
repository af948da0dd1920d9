import { expect, test } from 'vitest';
import { trimToWholeSentences } from '../../../src/research-server/citations/wholeSentences.ts';

test.each([
  ['Mars is red [1]. It has two mo', 'Mars is red [1].\n'],
  ['Mars is red [1].', 'Mars is red [1].\n'],
  ['Mars is red. [1] It', 'Mars is red. [1]\n'],
  ['Mars is red [1]. It is cold [2', 'Mars is red [1].\n'],
  ['Mars is red [1]. It is cold [2]', 'Mars is red [1].\n'],
  ['Mars is red [1]. Its gravity is 3.', 'Mars is red [1].\n'],
  ['Mars is red [1]. It was named by Dr.', 'Mars is red [1].\n'],
  ['Mars is red [1]. iPhones are', 'Mars is red [1].\n'],
  ['Mars is red [1].\n\n## Moons\n\nThere are two:\n\n- Pho', 'Mars is red [1].\n'],
  ['Moons:\n\n1. Phobos [1]\n2. Dei', 'Moons:\n\n1. Phobos [1]\n'],
  ['Moons:\n\n1. Phobos [1]\n2.', 'Moons:\n\n1. Phobos [1]\n'],
  ['| Moon | km |\n|---|---|\n| Phobos | 22 [1] |\n| Deimos | 1', '| Moon | km |\n|---|---|\n| Phobos | 22 [1] |\n'],
  ['Mars is red [1].\n\n| Moon | km |\n|---|---|\n| Pho', 'Mars is red [1].\n'],
  ['Run this:\n\n```sh\nls\n```\n\nThen', 'Run this:\n\n```sh\nls\n```\n'],
  ['火星是红色的[1]。它有两', '火星是红色的[1]。\n'],
  ['Mars is', ''],
])('%j is cut to %j, and no further', (markdown, expected) => {
  expect(trimToWholeSentences(markdown)).toBe(expected);
  expect(trimToWholeSentences(expected)).toBe(expected);
});
