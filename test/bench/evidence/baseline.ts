/** What a plain research server does: one search for the topic as typed, then its five best articles, whole. */
export function createBaseline(wikiUrl: string): (topic: string) => Promise<string[]> {
  const articles = new Map<string, string>();
  async function query(parameters: Record<string, string>) {
    const search = new URLSearchParams({ action: 'query', format: 'json', formatversion: '2', ...parameters });
    return (await (await fetch(`${wikiUrl}/w/api.php?${search}`)).json()).query;
  }
  return async (topic) => {
    const hits = (await query({ list: 'search', srsearch: topic, srlimit: '5' }))?.search ?? [];
    for (const { title } of hits.filter((hit) => !articles.has(hit.title))) {
      articles.set(title, (await query({ prop: 'extracts', explaintext: '1', titles: title })).pages[0].extract ?? '');
    }
    return hits.map(({ title }) => articles.get(title));
  };
}
