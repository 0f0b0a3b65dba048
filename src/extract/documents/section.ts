/** The next stretch of a document's text. The whole text is all of them, with nothing between. */
export interface Section {
  readonly text: string;
  /** The page that starts here, counted from 1. */
  readonly page?: number;
  /** A sentence on what could not be read here. */
  readonly unread?: string;
}

/** A document has no text that can be read. The message is a sentence that gives the cause. */
export class NoTextError extends Error {
  override name = "NoTextError";
}
