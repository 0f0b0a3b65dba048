/** Merges lists so that each is spread evenly. Any start of the result then has them in proportion. */
export function interleave<T>(lists: Iterable<readonly T[]>): T[] {
  return [...lists]
    .flatMap((list) => list.map((item, index) => ({ item, place: (index + 0.5) / list.length })))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
