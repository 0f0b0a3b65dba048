import type { CallFormat } from "../prompter.ts";

/** A call format as it is spelled, before any of its markers become a model's control tokens. */
export interface TextFormat extends CallFormat {
  readonly open: string;
  readonly beforeArguments: string;
  readonly close: string;
  readonly separator?: string;
  readonly end?: string;
}

export interface WrittenCall {
  readonly name: string;
  /** JSON text. */
  readonly arguments: string;
}

/** One or more calls, as a model would have written them. */
export function writeCalls(calls: readonly WrittenCall[], format: TextFormat): string {
  const { open, beforeArguments, close, end = "", separator = `${end}\n${open}` } = format;
  const written = calls.map((call) => call.name + beforeArguments + call.arguments + close);
  return open + written.join(separator) + end;
}
