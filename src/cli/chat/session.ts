import {
  type ApprovalRequest,
  type Conversation,
  SurecallError,
  type Turn,
  ValueRejectedError,
} from "../../index.ts";
import { counted } from "../terminal-text.ts";
import { type Display, excerpt, shorten } from "./display.ts";
import type { ChatFlags } from "./flags.ts";
import type { Input } from "./input.ts";
import type { ServedTool } from "./served-tools.ts";

const HELP = [
  "/tools   List the tools",
  "/resume  Go on with the last reply, if it was stopped or failed",
  "/exit    Leave, as Ctrl-D does",
  "Ctrl-C stops a reply.",
];

const LONGEST_DESCRIPTION = 70;

/** The conversation with one list of tools. */
export interface Offer {
  readonly chat: Conversation<string, string>;
  readonly tools: readonly ServedTool[];
}

export interface SessionParts {
  readonly offer: Offer;
  /** With the tools that the servers have now. */
  readonly latestOffer: () => Promise<Offer>;
  readonly ask: ChatFlags["ask"];
  readonly input: Input;
  readonly display: Display;
}

/** Reads lines and answers them, until the input ends. */
export class Session {
  /** Whether a line ended in an error, or in an answer that was cut. */
  hasFailed = false;
  private reply: AbortController | undefined;
  private hasEnded = false;

  /** That of the latest message. With other tools, its turn could not find its finished steps when it goes on. */
  private offer: Offer;

  constructor(private readonly parts: SessionParts) {
    this.offer = parts.offer;
  }

  async run(): Promise<void> {
    const { input, display } = this.parts;
    await this.recall();
    // A pipe denies a waiting call only if it has a message to send, which that call would block.
    if (input.isInteractive) await this.work((signal) => this.settle(signal));
    if (input.isInteractive && !this.hasEnded) display.note("Type a message, or /help.");
    while (!this.hasEnded) {
      const line = (await input.read())?.trim();
      if (line === undefined || this.hasEnded) return;
      display.startTurn();
      // A line that only starts with a slash, such as a path, is a message.
      if (/^\/[a-z]+$/i.test(line)) await this.command(line.toLowerCase());
      else if (line !== "") await this.work((signal) => this.send(line, signal));
    }
  }

  /** Stops the reply, and says whether there was one. */
  stopReply(): boolean {
    const reply = this.reply;
    reply?.abort();
    return reply !== undefined;
  }

  /** A call that waits for approval goes on waiting. */
  end(): void {
    this.hasEnded = true;
    this.stopReply();
    this.parts.input.close();
  }

  private async command(name: string): Promise<void> {
    const { display } = this.parts;
    if (name === "/tools") await this.listTools();
    else if (name === "/resume") await this.work((signal) => this.resume(signal));
    else if (name === "/exit" || name === "/quit") this.end();
    else if (name === "/help") for (const line of HELP) display.print(line);
    else this.fail(`There is no command ${name}. /help lists them.`);
  }

  /** Runs what Ctrl-C can stop. A failure costs that work, and not the chat. */
  private async work(task: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const reply = new AbortController();
    this.reply = reply;
    try {
      await task(reply.signal);
      // The display has warned of it, but a script reads only the exit status.
      this.hasFailed ||= this.parts.display.isLastReplyCut;
    } catch (error) {
      if (reply.signal.aborted)
        this.parts.display.note(this.hasEnded ? "Stopped." : "Stopped. /resume goes on with it.");
      // The problem itself came as the reply's text.
      else if (error instanceof ValueRejectedError)
        this.fail("No call of that reply was run. Say what to use instead.");
      else if (error instanceof SurecallError) this.fail(error.message);
      else throw error;
    } finally {
      this.reply = undefined;
      this.parts.display.endLine();
    }
  }

  private async send(message: string, signal: AbortSignal): Promise<void> {
    await this.settle(signal);
    if (this.hasEnded) return;
    this.offer = await this.parts.latestOffer();
    await this.offer.chat.send(message, { signal });
    await this.settle(signal);
  }

  private async resume(signal: AbortSignal): Promise<void> {
    const { display } = this.parts;
    const { chat } = this.offer;
    const last = (await chat.turns()).at(-1);
    if (!last || last.status === "done") return display.note("There is nothing to resume.");
    await chat.resume(last.id, { signal });
    await this.settle(signal);
  }

  /** Answers the calls that wait, one at a time. Each answer resumes the turn, which may ask again. */
  private async settle(signal: AbortSignal): Promise<void> {
    const { input } = this.parts;
    const { chat } = this.offer;
    for (let [request] = await chat.pending(); request; [request] = await chat.pending()) {
      signal.throwIfAborted();
      const verdict = await input.confirm(this.question(request));
      if (verdict.type === "leave") return this.end();
      if (verdict.type === "stop") this.stopReply();
      if (verdict.type === "approve") await chat.approve(request.id, { signal });
      else await chat.deny(request.id, verdict.type === "deny" ? verdict.reason : undefined, { signal });
    }
  }

  /** The arguments are never shortened, since a person decides by them. */
  private question({ tool, argumentsJson, reason }: ApprovalRequest): string[] {
    const server = this.offer.tools.find(({ name }) => name === tool)?.server;
    return [`${tool} ${argumentsJson}`, server === undefined ? reason : `${reason} Server: ${server}`];
  }

  /** Says where a stored conversation stands. */
  private async recall(): Promise<void> {
    const { display, input } = this.parts;
    const { chat } = this.offer;
    const turns = await chat.turns();
    const last = turns.at(-1);
    if (!last) return;
    display.note(`Conversation ${JSON.stringify(chat.id)} has ${counted(turns.length, "turn")}.`);
    if (input.isInteractive) for (const line of recap(last)) display.note(line);
    if (last.pending.length > 0)
      display.note(`Waiting for approval: ${last.pending.map(({ tool }) => tool).join(", ")}.`);
    else if (last.problems.length === 0 && (last.status === "failed" || last.status === "interrupted")) {
      display.note("Its last reply did not finish. /resume goes on with it.");
    }
  }

  private async listTools(): Promise<void> {
    const { ask, display, latestOffer } = this.parts;
    const { tools } = await latestOffer();
    if (tools.length === 0) display.print("There are no tools. Name a file of servers with --mcp.");
    const width = Math.max(...tools.map(({ name }) => name.length));
    for (const [index, { server, name, effects, description = "" }] of tools.entries()) {
      if (server !== tools[index - 1]?.server) display.print(server);
      const policy = ask === "all" || effects !== "reads" ? "asks" : "runs";
      const summary = shorten(description.replace(/\s+/g, " ").trim(), LONGEST_DESCRIPTION);
      display.print(`  ${name.padEnd(width)}  ${policy}  ${summary}`.trimEnd());
    }
  }

  private fail(message: string): void {
    this.hasFailed = true;
    this.parts.display.error(message);
  }
}

function recap({ input, output, problems }: Turn<string>): string[] {
  const answer = output ?? problems.map(({ message }) => message).join("\n");
  return [shorten(`> ${input ?? ""}`), ...(answer ? excerpt(String(answer)) : [])];
}
