import { LRUCache } from "lru-cache";
import { MAX_WARNINGS } from "../core/limits.ts";
import { printable, unicodeEscape } from "../core/terminal.ts";
import type { Warn } from "../tools/foreign-functions.ts";

export const WARNINGS_HEADER = "x-surecall-warnings";

const MAX_CHARACTERS = 400;
/** By default, nginx refuses a response whose headers pass 4 KiB. */
const MAX_HEADER_BYTES = 3000;
const MAX_REMEMBERED = 2000;

/** What was mended or ignored in one request. */
export class Warnings {
  private readonly messages = new Set<string>();
  private omitted = 0;

  constructor(private readonly log: Warn) {}

  readonly add: Warn = (whole) => {
    if (this.messages.size >= MAX_WARNINGS) {
      this.omitted++;
      return;
    }
    // A schema's keys are quoted in these, and must not be able to forge a line of the log.
    const message = printable(whole.slice(0, MAX_CHARACTERS));
    if (!this.messages.has(message)) this.log(message);
    this.messages.add(message);
  };

  /** A JSON array of strings, in ASCII. Undefined where there are none. */
  get header(): string | undefined {
    if (this.messages.size === 0) return undefined;
    let bytes = 0;
    const quoted = Array.from(this.messages, (message) =>
      JSON.stringify(message).replace(/[^ -~]/g, unicodeEscape),
    );
    const shown = quoted.filter((message) => {
      bytes += message.length + 1;
      return bytes <= MAX_HEADER_BYTES;
    });
    const more = quoted.length - shown.length + this.omitted;
    return `[${[...shown, ...(more > 0 ? [`"And ${more} more."`] : [])].join()}]`;
  }
}

/** An agent sends the same tools with every request, and each warning is worth one line. */
export function withoutRepeats(log: Warn): Warn {
  const logged = new LRUCache<string, true>({ max: MAX_REMEMBERED });
  return (message) => {
    if (!logged.get(message)) log(message);
    logged.set(message, true);
  };
}
