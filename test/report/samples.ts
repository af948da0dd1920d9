import type { CitationFlag, SavedReport, ReportSection } from '../../src/report/schema.ts';

const licence = { name: 'CC BY-SA 4.0', url: 'https://creativecommons.org/licenses/by-sa/4.0/' };
const readAt = '2027-01-02T12:00:00.000Z';

/** A section with the given sentences flagged. */
export function createSection(
  markdown: string,
  flagged: Record<string, Partial<CitationFlag>> = {},
  rest: Partial<ReportSection> = {},
): ReportSection {
  const flags = Object.entries(flagged).map(([sentence, flag]) => {
    const start = markdown.indexOf(sentence);
    return { start, end: start + sentence.length, reason: 'uncited' as const, missing: [], ...flag };
  });
  return { role: 'lead', markdown, flags, ...rest };
}

export function createReport(changes: Partial<SavedReport> = {}): SavedReport {
  return {
    version: 2,
    id: 'tides',
    title: 'Tides',
    topic: 'tides',
    createdAt: readAt,
    language: 'en',
    depth: 'brief',
    source: 'wikipedia',
    kind: 'summary',
    model: 'mock-model',
    usage: { models: ['mock-model'], inputTokens: 3412, outputTokens: 388, cost: 0.0107, isEstimate: false },
    sections: [
      createSection(
        '**Tides** are the regular rise and fall of the sea, drawn by the Moon and the Sun [1]. Most coasts see two high tides a day [1][2]. The largest range is 19 metres [3].',
        { 'The largest range is 19 metres [3].': { reason: 'number', missing: ['19'] } },
      ),
    ],
    passages: [
      { number: 1, source: 0, section: [], text: 'The sea rises and falls as the Moon and the Sun pull on it.' },
      {
        number: 2,
        source: 0,
        section: ['Cycles', 'Highs & lows'],
        anchor: 'Highs_&_lows',
        text: 'On most coasts the water is high twice a day, about twelve and a half hours apart.',
      },
      { number: 3, source: 1, section: ['Range'], anchor: 'Range', text: 'The range in the bay reaches 16 metres.' },
      { number: 4, source: 1, section: [], text: 'Nothing cites this passage.' },
    ],
    sources: [
      { title: 'Tide', url: 'https://wiki.test/wiki/Tide', language: 'en', revision: '1201', readAt, licence },
      { title: 'Fundy (bay)', url: 'https://wiki.test/wiki/Fundy_(bay)', revision: '877', readAt, licence },
    ],
    notices: [],
    ...changes,
  };
}

export function createWorkspaceReport(): SavedReport {
  return createReport({
    source: 'workspace',
    sections: [createSection('Releases go out on Tuesdays [1].')],
    passages: [{ number: 1, source: 0, section: ['Schedule'], line: 12, text: 'We release each Tuesday.' }],
    sources: [{ title: 'docs/release.md', file: '/project/docs/release.md', revision: readAt, readAt }],
  });
}

export function createDeepReport(): SavedReport {
  const createBodySection = (heading: string, markdown: string) =>
    createSection(markdown, {}, { role: 'body', heading });
  return createReport({
    depth: 'deep',
    notices: [{ code: 'articlesUnread', titles: ['Tidal power'] }],
    sections: [
      ...createReport().sections,
      createBodySection(
        'Causes',
        'Two bodies matter [1]:\n\n- **The Moon**, which is near [1]\n- **The Sun**, which is large [1]',
      ),
      createBodySection('Ranges', '| Coast | Range |\n|---|--:|\n| Open ocean | 0.6 m [2] |\n| Fundy | 16 m [3] |'),
      createBodySection(
        'Prediction',
        'A tide is a sum of `cos` terms [2].\n\n# In code\n\n```python\ndef height(t: float) -> float:\n    # The main lunar term\n    return 1.2 * cos(t / 12.42, "M2")\n```',
      ),
      createSection(
        'About twelve and a half hours [2].',
        {},
        { role: 'followUp', heading: 'How far apart are high tides?' },
      ),
    ],
  });
}

export const HOSTILE = [
  '<script>alert(1)</script> <img src="http://evil.test/a.png" onerror="alert(1)">',
  '![pixel](http://evil.test/b.png) [run](command:workbench.action.quit) <command:quit> http://evil.test/c',
  '[ref][x]\n\n[x]: command:quit',
].join('\n\n');

/** A report with the same text in every field that a model, a server or a wiki fills. */
export function createReportFilledWith(text: string): SavedReport {
  const flag = { start: 0, end: text.length, reason: 'name' as const, missing: [text] };
  return createReport({
    title: text,
    topic: text,
    language: text,
    model: text,
    usage: undefined,
    sections: [
      { role: 'lead', markdown: text, flags: [] },
      { role: 'body', heading: text, markdown: `[1] ${text}`, flags: [flag] },
    ],
    passages: [{ number: 1, source: 0, section: [text], anchor: text, text }],
    sources: [
      {
        title: text,
        url: `https://wiki.test/${text}`,
        language: text,
        revision: text,
        readAt,
        licence: { name: text, url: `https://wiki.test/${text}` },
      },
    ],
    notices: [{ code: 'otherMeanings', titles: [text] }],
  });
}
