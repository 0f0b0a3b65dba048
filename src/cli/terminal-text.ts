import { oneLine, printable } from "../core/terminal.ts";

export { oneLine, printable };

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
