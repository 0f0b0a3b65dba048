import { fstatSync, writeFileSync } from "node:fs";
import { reasonOf } from "../core/errors.ts";
import { printableLines } from "../core/terminal.ts";

/** A shell's status for SIGPIPE. Windows has no such signal to take the number from. */
const READER_GONE = 141;

let hasFailed = false;

/** Makes any failed write to the standard output fail the command. `console.log` alone ignores one. */
export function watchOutput(): void {
  process.stdout.on("error", fail);
  // Commander exits right after it has printed the help, before the stream reports.
  process.on("exit", () => process.stdout.errored && fail(process.stdout.errored));
}

/** Prints a command's result, and a newline. Other control characters are escaped. */
export function print(text: string): void {
  const { stdout } = process;
  const lines = `${printableLines(text)}\n`;
  try {
    // Node's stream takes a write to a file that stopped halfway, as on a disk that fills up, for a whole one.
    if (fstatSync(stdout.fd).isFile()) writeFileSync(stdout.fd, lines);
    else stdout.write(lines);
  } catch (error) {
    fail(error);
  }
}

function fail(error: unknown): void {
  if (hasFailed) return;
  hasFailed = true;
  // A reader that has had enough, such as `head`, needs no message. Windows may report that as EOF.
  const isReaderGone = ["EPIPE", "EOF"].includes(Object(error).code);
  if (!isReaderGone) console.error(`error: Cannot write to the standard output: ${reasonOf(error)}`);
  process.exitCode = isReaderGone ? READER_GONE : 1;
}
