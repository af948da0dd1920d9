import { createHash } from 'node:crypto';

/** A deterministic pseudorandom number from 0 to 1, seeded by `key`. */
export function getSeededRandom(key: string): number {
  return createHash('sha256').update(key).digest().readUInt32BE() / 2 ** 32;
}

export function sampleItems<Item>(items: readonly Item[], size: number, getKey: (item: Item) => string): Item[] {
  return items
    .map((item) => ({ item, sortKey: getSeededRandom(getKey(item)) }))
    .sort((a, b) => a.sortKey - b.sortKey)
    .slice(0, size)
    .map(({ item }) => item);
}
