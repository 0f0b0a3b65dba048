import { printable } from "../core/terminal.ts";

export { printable };

/** A message as one printable line. Its line breaks become spaces. */
export function oneLine(message: string): string {
  return printable(message.trim().replace(/\s+/g, (gap) => (/[\r\n\t]/.test(gap) ? " " : gap)));
}

export function note(message: string): void {
  console.error(oneLine(message));
}

export function coercedWarning(pointers: readonly string[]): string {
  const places = pointers.map((pointer) => pointer || "the answer").join(", ");
  return printable(`The closest valid value, and not what the model meant, is in ${places}.`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
