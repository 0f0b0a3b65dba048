import type { FileHandle } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { stringifyExactJson } from "../../core/exact-json.ts";
import { splitLines } from "../../core/lines.ts";
import { readChunks } from "../../core/text-file.ts";
import type { Problem, Quote } from "../../generator/results.ts";
import { refusal } from "../../jobs/errors.ts";
import { type BareSchema, valueJson, valuePointer } from "../bare-schema.ts";
import type { Input } from "../input/input.ts";
import { parse } from "../input/json-input.ts";
import type { Ledger } from "../job/ledger.ts";
import { lineOfError } from "../results.ts";
import { type Row, type RowId, readId } from "../rows.ts";
import {
  FOREIGN_END,
  FOREIGN_ROW,
  leastConfidence,
  type MarkedResult,
  type ResultFormat,
} from "./result-format.ts";

/** How every line starts. */
export const LINE_START = '{"id"';

/** JSON Lines. A result is matched to its row by its id. */
export class JsonResults implements ResultFormat {
  readonly head = new Uint8Array();
  // Only the first row with an id can have a call. Errors may share an id, but each names its line.
  private readonly calledIds = new Set<RowId>();
  private readonly failedLines = new Set<number>();

  constructor(
    private readonly path: string,
    private readonly input: Input,
    private readonly schema: BareSchema | undefined,
  ) {}

  /** The arguments are the model's own text, because parsing would round long numbers. */
  encode(result: MarkedResult): Uint8Array {
    if ("error" in result) {
      const problems = result.problems?.map((problem) => this.placed(problem));
      return Buffer.from(`${stringifyExactJson({ ...result, problems })}\n`);
    }
    const { id, name, argumentsJson, finishReason, review } = result;
    const answer = this.schema
      ? `"value":${valueJson(this.schema, argumentsJson)}`
      : `"name":${JSON.stringify(name)},"arguments":${argumentsJson}`;
    const confidence = this.schema ? leastConfidence(result.confidence) : result.confidence;
    const quotes = this.quotesOf(result.quotes);
    const coerced = result.coerced?.map((pointer) => valuePointer(this.schema, pointer));
    const rest = JSON.stringify({ quotes, coerced, confidence, finishReason, review }).slice(1);
    // A raw line break can stand only between JSON's tokens.
    return Buffer.from(`${LINE_START}:${stringifyExactJson(id)},${answer.replace(/[\r\n]/g, "")},${rest}\n`);
  }

  async restore(file: FileHandle, ledger: Ledger): Promise<number> {
    const wholeBytes = await endOfLastLine(file);
    for await (const line of splitLines(readChunks(file, 0, wholeBytes))) {
      const parsed = parse(line);
      const result = "value" in parsed ? readResult(parsed.value) : undefined;
      if (!result) throw refusal(this.path, `has something other than a result on line ${line.number}`);
      if ("error" in result) this.failedLines.add(result.line);
      else this.calledIds.add(result.id);
      ledger.count(result);
    }
    // After a power cut, a file may end in zeros that stand for what was never stored.
    const torn = (await text(readChunks(file, wholeBytes))).replaceAll("\0", "").trim();
    if (!isTornResult(torn)) throw refusal(this.path, FOREIGN_END);
    let finished = 0;
    for await (const row of this.input.rows()) if (this.wasFinished(row)) finished++;
    if (finished !== ledger.done) throw refusal(this.path, FOREIGN_ROW);
    return wholeBytes;
  }

  wasFinished(row: Row): boolean {
    return this.failedLines.has(row.line) || ("input" in row && this.calledIds.has(row.id));
  }

  private quotesOf(quotes: readonly Quote[]): Quote[] | undefined {
    if (quotes.length === 0) return undefined;
    return quotes.map((quote) => ({ ...quote, path: valuePointer(this.schema, quote.path) }));
  }

  /** A bare schema has no function to name. */
  private placed(problem: Problem): Problem {
    const { name, path, ...rest } = problem;
    return this.schema ? { path: valuePointer(this.schema, path), ...rest } : problem;
  }
}

type WrittenResult = { review?: boolean } & (
  | { error: string; line: number }
  | { finishReason: string; id: RowId }
);

function readResult(json: unknown): WrittenResult | undefined {
  const { id: written, error, name, value, finishReason, review } = Object(json);
  const id = readId(written);
  if (id === undefined) return undefined;
  const line = typeof error === "string" ? lineOfError(error) : undefined;
  if (line !== undefined) return { error, line, review };
  const isAnswer = typeof finishReason === "string" && (typeof name === "string" || value !== undefined);
  return isAnswer ? { finishReason, id, review } : undefined;
}

async function endOfLastLine(file: FileHandle): Promise<number> {
  let [position, end] = [0, 0];
  for await (const chunk of readChunks(file)) {
    if (chunk.includes("\n")) end = position + chunk.lastIndexOf("\n") + 1;
    position += chunk.length;
  }
  return end;
}

/** Whether a last line without an ending is a result, or the start of one. */
function isTornResult(torn: string): boolean {
  const parsed = parse({ number: 0, text: torn });
  if ("value" in parsed) return readResult(parsed.value) !== undefined;
  return torn.startsWith(LINE_START) || LINE_START.startsWith(torn);
}
