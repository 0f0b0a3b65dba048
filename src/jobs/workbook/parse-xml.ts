import { MAX_ROW_BYTES, MAX_XML_LEVELS } from "../../core/limits.ts";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their prefix, which each writer chooses for itself. */
export interface XmlHandlers {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  /** `text` is what stands in the element after its last child. */
  close?(name: string, text: string): void;
}

/** Calls the handlers, and yields after each piece of the text. */
export async function* parseXml(pieces: AsyncIterable<string>, handlers: XmlHandlers): AsyncGenerator<void> {
  const { SaxesParser } = await import("saxes");
  const parser = new SaxesParser();
  const names: string[] = [];
  let text = "";
  let sinceTag = 0;
  const addText = (more: string): void => {
    text += more;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", ({ name: whole, attributes }) => {
    const name = whole.slice(whole.indexOf(":") + 1);
    handlers.open?.(name, attributes, names.at(-1));
    if (names.push(name) > MAX_XML_LEVELS) throw new Error(`its XML has over ${MAX_XML_LEVELS} levels`);
    text = "";
    sinceTag = 0;
  });
  parser.on("closetag", () => {
    const name = names.pop() as string;
    handlers.close?.(name, text);
    text = "";
    sinceTag = 0;
  });
  parser.on("error", (error) => {
    // Exports often leave a control character in a text, where it does no harm.
    if (!error.message.includes("disallowed character.")) throw error;
  });
  for await (const piece of pieces) {
    // The parser holds a text or a tag until it ends.
    sinceTag += piece.length;
    parser.write(piece);
    if (sinceTag > MAX_ROW_BYTES) throw new Error(`it has a text of over ${MAX_ROW_BYTES} bytes`);
    yield;
  }
  parser.close();
}
