/** A report of one section, whose passages are numbered in order. */
export function createReport(markdown: string, passages: string[], language = 'en', sourceLanguage = language): any {
  return {
    topic: 'Topic',
    language,
    depth: 'brief',
    source: 'wikipedia',
    kind: 'summary',
    sections: [{ role: 'lead', markdown, flags: [] }],
    passages: passages.map((text, index) => ({ number: index + 1, source: 0, section: [], text })),
    sources: [{ title: 'Source', language: sourceLanguage, readAt: '2027-01-02T00:00:00Z' }],
    notices: [],
  };
}
