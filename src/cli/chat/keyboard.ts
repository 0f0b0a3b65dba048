// The terminal stays in raw mode for the whole chat. Otherwise Ctrl-C would signal every process of the group,
// and end the servers. Keys reach the line editor only while it prompts, so typing never garbles a reply.

import { createInterface, emitKeypressEvents, type Interface, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { printable } from "../terminal-text.ts";
import type { InputStream, OutputStream } from "./host.ts";
import type { Input, Verdict } from "./input.ts";

type Keypress = readonly [text: string | undefined, key: Key];

/** How a prompt ends: with a line, with Ctrl-C on an empty line, or with the end of the input. */
type Entry = string | typeof CANCELLED | undefined;

const CANCELLED = Symbol("cancelled");
const HISTORY_LINES = 1000;

export class Keyboard implements Input {
  readonly isInteractive = true;
  private readonly editor: Interface;
  /** What was typed while there was no prompt. */
  private readonly typedAhead: Keypress[] = [];
  private endPrompt: ((entry: Entry) => void) | undefined;
  private isClosed = false;

  /** @param stopReply Called for Ctrl-C while there is no prompt. It says whether there was a reply to stop. */
  constructor(
    private readonly input: InputStream,
    private readonly output: OutputStream,
    private readonly stopReply: () => boolean,
  ) {
    // The editor gets its keys from here, but still switches raw mode: at its start and end, and around Ctrl-Z.
    const silent = Object.assign(new PassThrough(), { setRawMode: input.setRawMode?.bind(input) });
    this.editor = createInterface({ input: silent, output, terminal: true, historySize: HISTORY_LINES })
      .on("line", (line) => this.end(line))
      .on("SIGINT", () => this.cancel())
      .on("SIGCONT", () => this.editor.prompt(true))
      .on("close", () => this.release());
    emitKeypressEvents(input);
    input.on("keypress", this.press).on("end", this.close).on("error", this.close).resume();
  }

  async read(): Promise<string | undefined> {
    let entry = await this.prompt("> ", this.typedAhead);
    if (entry === CANCELLED) {
      this.output.write("To leave, press Ctrl-C again or Ctrl-D.\n");
      entry = await this.prompt("> ", this.typedAhead);
    }
    return entry === CANCELLED ? undefined : entry;
  }

  /** Only what is typed after the question can answer it. */
  async confirm(question: readonly string[]): Promise<Verdict> {
    // Earlier keys may still be unread. Between two immediates, the event loop always polls for input.
    await setImmediate();
    await setImmediate();
    this.output.write(`${question.map(printable).join("\n")}\n`);
    const entry = await this.prompt("Allow? [y/N, or say why not] ", []);
    if (entry === undefined) return { type: "leave" };
    if (entry === CANCELLED) return { type: "stop" };
    const answer = entry.trim();
    if (/^y(es)?$/i.test(answer)) return { type: "approve" };
    if (/^\/(exit|quit)$/i.test(answer)) return { type: "leave" };
    return /^(no?)?$/i.test(answer) ? { type: "deny" } : { type: "deny", reason: answer };
  }

  readonly close = (): void => {
    if (!this.isClosed) this.editor.close();
  };

  private get isPrompting(): boolean {
    return this.endPrompt !== undefined;
  }

  private prompt(prompt: string, typed: Keypress[]): Promise<Entry> {
    if (this.isClosed) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      this.endPrompt = resolve;
      this.editor.setPrompt(prompt);
      this.editor.prompt();
      let taken = 0;
      while (this.isPrompting && taken < typed.length) this.press(...typed[taken++]);
      typed.splice(0, taken);
    });
  }

  private readonly press = (text: string | undefined, key: Key): void => {
    if (this.isPrompting) this.editor.write(text, key);
    else if (key.ctrl && key.name === "c" && this.stopReply()) this.typedAhead.length = 0;
    else this.typedAhead.push([text, key]);
  };

  /** As in a shell, Ctrl-C drops what has been typed. */
  private cancel(): void {
    const endPrompt = this.endPrompt;
    const wasEmpty = this.editor.line === "";
    // Enter is the one key that empties the editor on every kind of terminal.
    this.endPrompt = undefined;
    this.editor.write(undefined, { name: "return" });
    this.endPrompt = endPrompt;
    if (wasEmpty) this.end(CANCELLED);
    else this.editor.prompt();
  }

  private end(entry: Entry): void {
    this.endPrompt?.(entry);
    this.endPrompt = undefined;
  }

  private release(): void {
    this.isClosed = true;
    this.input.off("keypress", this.press).off("end", this.close).pause();
    if (this.isPrompting) this.output.write("\n");
    this.end(undefined);
  }
}
