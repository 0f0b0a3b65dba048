import { createInterface, type Interface } from "node:readline";
import type { InputStream } from "./host.ts";

/** What becomes of a call that needs approval. `"stop"` ends its turn too, and `"leave"` lets it wait. */
export type Verdict =
  { readonly type: "approve" | "stop" | "leave" } | { readonly type: "deny"; readonly reason?: string };

/** Where the user's side of a chat comes from. */
export interface Input {
  /** Whether a person is there to be asked. */
  readonly isInteractive: boolean;
  /** The next line, or undefined at the end. */
  read(): Promise<string | undefined>;
  confirm(question: readonly string[]): Promise<Verdict>;
  /** Ends any wait, as the end of the input would. */
  close(): void;
}

/** Lines from a pipe or a file. They were written before any question, so none of them can answer one. */
export class PipedInput implements Input {
  readonly isInteractive = false;
  private readonly reader: Interface;
  private readonly lines: AsyncIterator<string, undefined>;

  constructor(input: InputStream) {
    this.reader = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
    this.lines = this.reader[Symbol.asyncIterator]();
  }

  async read(): Promise<string | undefined> {
    return (await this.lines.next()).value;
  }

  async confirm(): Promise<Verdict> {
    return { type: "deny", reason: "It needs approval, which cannot be given through a pipe." };
  }

  close(): void {
    this.reader.close();
  }
}
