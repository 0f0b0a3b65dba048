const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Text from a model, a server or a file must not move the cursor, start a line or reorder one. */
export function printable(line: string): string {
  return line.replace(
    /[\p{Control}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

/** A message as one printable line. Its line breaks become spaces. */
export function oneLine(message: string): string {
  return printable(message.trim().replace(/\s+/g, (gap) => (/[\r\n\t]/.test(gap) ? " " : gap)));
}

export function coercedWarning(pointers: readonly string[]): string {
  const places = pointers.map((pointer) => pointer || "the answer").join(", ");
  return printable(`The closest valid value, and not what the model meant, is in ${places}.`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
