import leven from "leven";

const MAX_EDITS = 3;

/**
 * The known name that `name` is most likely a typo of, or undefined if none is near. Case, `_`, `-` and spaces
 * do not count, and one edit is allowed for every four characters, so short names must agree in their letters.
 */
export function nearestName(name: string, known: Iterable<string>): string | undefined {
  const typed = fold(name);
  let nearest: string | undefined;
  let fewest = Infinity;
  for (const candidate of known) {
    if (candidate === name) return candidate;
    const meant = fold(candidate);
    const allowed = Math.min(MAX_EDITS, Math.floor(Math.max(typed.length, meant.length) / 4));
    const edits = editsBetween(typed, meant);
    if (edits <= allowed && edits < fewest) [nearest, fewest] = [candidate, edits];
  }
  return nearest;
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** The Levenshtein distance, except that two swapped letters are one edit. It stops counting past the limit. */
function editsBetween(a: string, b: string): number {
  const edits = leven(a, b, { maxDistance: MAX_EDITS + 1 });
  return edits === 2 && [...a].sort().join() === [...b].sort().join() ? 1 : edits;
}
