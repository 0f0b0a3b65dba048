// A name is a line such as `import "surecall": Generator` or `surecall batch: --out`.

/** What an entry point's source exports. Entry points list their exports in braces. */
export function exportNames(entry: string, source: string): string[] {
  const lists = [...source.replace(/\/\/.*|\/\*.*?\*\//g, "").matchAll(/export (?:type )?\{([^}]*)\}/g)];
  const names = lists.flatMap(([, list]) => list.match(/\w+(?=\s*(,|$))/g) ?? []);
  return names.map((name) => `import "${entry}": ${name}`);
}

/** The names that stand in a code block or a code span of some Markdown. */
export function shownIn(markdown: string, names: readonly string[]): string[] {
  const code = markdown.match(/```.*?```|`[^`\n]+`/gs) ?? [];
  const words = new Set(code.flatMap((text) => text.match(/[\w-]+/g) ?? []));
  return names.filter((name) => words.has(name.slice(name.indexOf(": ") + 2)));
}

export function lostNames(held: readonly string[], current: readonly string[]): string[] {
  return held.filter((name) => !current.includes(name));
}
