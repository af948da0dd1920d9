/** An append-only list of unsigned integers, outside the garbage-collected heap. */
export class Uint32List {
  /** Its first `length` elements are valid. It is replaced when the list grows. */
  array = new Uint32Array(1024);
  length = 0;

  push(value: number): void {
    if (this.length === this.array.length) {
      const grown = new Uint32Array(this.length * 2);
      grown.set(this.array);
      this.array = grown;
    }
    this.array[this.length++] = value;
  }

  getValues(): Uint32Array {
    return this.array.subarray(0, this.length);
  }
}

/** The index of the first of `sorted` that is at least `value`, searching from `start`. */
export function findLowerBound(sorted: Uint32Array, value: number, start = 0): number {
  let low = start;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first pass of a counting sort: the offset of each key's group, and the total count last. */
export function getGroupOffsets(keys: Uint32Array, keyCount: number): Uint32Array {
  const offsets = new Uint32Array(keyCount + 1);
  for (let index = 0; index < keys.length; index++) offsets[keys[index]! + 1]!++;
  for (let key = 0; key < keyCount; key++) offsets[key + 1]! += offsets[key]!;
  return offsets;
}
