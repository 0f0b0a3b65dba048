// A JSON array of rows is rewritten as JSON Lines. A streaming parser would not do: it stops at the first bad
// item, and it loses an item's text, which holds the digits of its numbers and goes into a job's digest.

const [TAB, NEWLINE, RETURN, SPACE, QUOTE, BACKSLASH, COMMA] = Buffer.from('\t\n\r "\\,');
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");

/** Tells how deep in brackets each byte lies. */
class Nesting {
  depth = 0;
  private place: "outside" | "string" | "escape" = "outside";

  /** Reads a byte, and says whether it is structure, as opposed to part of a string. */
  read(byte: number): boolean {
    const wasOutside = this.place === "outside";
    if (this.place === "escape") this.place = "string";
    else if (byte === QUOTE) this.place = wasOutside ? "string" : "outside";
    else if (!wasOutside) this.place = byte === BACKSLASH ? "escape" : "string";
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) this.depth++;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.depth--;
    return wasOutside;
  }
}

/** Whether the bytes are one array of objects, and not lines whose first is an array. Throws if it never closes. */
export async function isJsonArray(start: string, chunks: AsyncIterable<Buffer>): Promise<boolean> {
  if (!/^[ \t\r\n]*\[[ \t\r\n]*([{\]]|$)/.test(start)) return false;
  const nesting = new Nesting();
  let hasOpened = false;
  for await (const chunk of chunks) {
    for (const byte of chunk) {
      if (hasOpened && nesting.depth === 0 && byte > SPACE) return false;
      hasOpened ||= byte === OPEN_ARRAY;
      nesting.read(byte);
    }
  }
  if (nesting.depth > 0) throw new Error("it begins a JSON array that never closes. Is it cut short?");
  return true;
}

/** The items of a JSON array, one a line. */
export async function* itemsAsLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const nesting = new Nesting();
  for await (const chunk of chunks) {
    const lines = Buffer.allocUnsafe(chunk.length);
    let length = 0;
    for (const byte of chunk) {
      const before = nesting.depth;
      const isStructure = nesting.read(byte);
      if (before === 0 || nesting.depth === 0 || (byte === RETURN && isStructure)) continue;
      if (isStructure && byte === COMMA && before === 1) lines[length++] = NEWLINE;
      // Like a line break, a tab is space between values and a fault inside a string.
      else lines[length++] = byte === NEWLINE || byte === RETURN ? TAB : byte;
    }
    yield lines.subarray(0, length);
  }
}
