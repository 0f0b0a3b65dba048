const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/**
 * Text from a model, a client or a file must not move the cursor, start a line or reorder one.
 * The escapes are JSON's, so a JSON string keeps its value.
 */
export function printable(line: string): string {
  return line.replace(
    /[\p{Control}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character),
  );
}

/** A message as one printable line. Its line breaks become spaces. */
export function oneLine(message: string): string {
  return printable(message.trim().replace(/\s+/g, (gap) => (/[\r\n\t]/.test(gap) ? " " : gap)));
}

export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

export function logText(text: string): void {
  console.log(printableLines(text));
}

export function logWarning(message: string): void {
  console.warn(`warning: ${printable(message)}`);
}

/** Prints the stack of an error and of each cause. `console.error` would print their messages as they are. */
export function logError(error: unknown): void {
  const chain = new Set([error]);
  for (const each of chain) if (each instanceof Error && each.cause !== undefined) chain.add(each.cause);
  const stacks = Array.from(chain, (each) => (each instanceof Error && each.stack) || String(each));
  console.error(printableLines(stacks.join("\nCaused by ")));
}
