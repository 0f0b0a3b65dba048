// Answers go to the standard output, and all else to the standard error. Models and servers write much of both,
// so every write escapes control characters.

import type { Reply, TurnEvent } from "../../index.ts";
import { coercedWarning, counted, oneLine, printable } from "../terminal-text.ts";
import type { OutputStream } from "./host.ts";

/** The model is shown more. A question shows a call whole. */
const LONGEST_LINE = 300;
const RESULT_LINES = 8;

const CUT_NOTES = new Map<Reply["cutBy"], string>([
  ["repetition", "The reply was cut, since it only repeated itself."],
  ["identicalCalls", "The reply was cut, since it repeated its calls. Each is made once."],
  ["callLimit", "The reply was cut, since it had too many calls."],
]);

const DIM = ["\x1b[2m", "\x1b[22m"];

export class Display {
  isLastReplyCut = false;
  /** The stream whose last line has no end yet. */
  private open: OutputStream | undefined;
  /** A note comes with each generation that it applies to, and is shown once a turn. */
  private readonly notes = new Set<string>();
  private isSummarizing = false;

  constructor(
    private readonly stdout: OutputStream,
    private readonly stderr: OutputStream,
  ) {}

  readonly show = (event: TurnEvent): void => {
    switch (event.type) {
      case "generation":
        this.isSummarizing = event.name === "compaction";
        if (this.isSummarizing) this.noteOnce("The context is nearly full. Writing a summary…");
        break;
      case "reasoning":
        this.stream(this.stderr, event.delta);
        break;
      case "text":
        this.stream(this.stdout, event.delta);
        break;
      case "reply":
        this.isLastReplyCut = event.finishReason === "length" && !this.isSummarizing;
        if (this.isLastReplyCut) this.warn(CUT_NOTES.get(event.cutBy) ?? "The reply ran out of tokens.");
        if (event.coerced) this.warn(coercedWarning(event.coerced));
        this.endLine();
        break;
      case "call":
        this.note(shorten(`→ ${event.tool} ${event.argumentsJson}`));
        break;
      case "result":
        for (const line of excerpt(event.result)) this.note(`  ${line}`);
        break;
      case "change": {
        const { note } = event.change.change;
        if (typeof note === "string") this.noteOnce(note);
      }
    }
  };

  /** One line of what the user asked for, such as the list of tools. */
  print(line: string): void {
    this.writeLine(this.stdout, printable(line));
  }

  note(line: string): void {
    this.writeLine(this.stderr, this.dim(printable(line.replaceAll("\t", "  "))));
  }

  readonly warn = (message: string): void => {
    this.writeLine(this.stderr, `warning: ${oneLine(message)}`);
  };

  error(message: string): void {
    this.writeLine(this.stderr, `error: ${oneLine(message)}`);
  }

  startTurn(): void {
    this.notes.clear();
  }

  endLine(): void {
    this.open?.write("\n");
    this.open = undefined;
  }

  private noteOnce(note: string): void {
    if (!this.notes.has(note)) this.note(note);
    this.notes.add(note);
  }

  private writeLine(stream: OutputStream, line: string): void {
    this.endLine();
    stream.write(`${line}\n`);
  }

  private stream(stream: OutputStream, delta: string): void {
    // A return is dropped, not escaped, since its line feed may be in the next delta.
    const text = delta.replaceAll("\r", "").replace(/[^\n\t]+/g, printable);
    if (text === "") return;
    if (this.open !== stream) this.endLine();
    stream.write(stream === this.stderr ? this.dim(text) : text);
    this.open = text.endsWith("\n") ? undefined : stream;
  }

  private dim(text: string): string {
    return this.stderr.hasColors?.() ? DIM.join(text) : text;
  }
}

export function shorten(line: string, length = LONGEST_LINE): string {
  return line.length > length ? `${line.slice(0, length).replace(/\p{Surrogate}$/u, "")}…` : line;
}

/** The first lines of a text, and how many more it has. */
export function excerpt(text: string): string[] {
  const lines = text.trimEnd().split(/\r?\n/);
  const shown = lines.slice(0, RESULT_LINES).map((line) => shorten(line));
  const hidden = lines.length - shown.length;
  return hidden > 0 ? [...shown, `… and ${counted(hidden, "more line")}`] : shown;
}
