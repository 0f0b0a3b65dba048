import { InvalidArgumentError, NothingToQuoteError, reasonOf } from "../core/errors.ts";
import { mapInOrder } from "../core/map-in-order.ts";
import type { Input } from "../core/messages.ts";
import { BudgetTooSmallError, DeadEndError } from "../engine/errors.ts";
import { ValidationError, ValueRejectedError } from "../generator/errors.ts";
import type { Generator } from "../generator/generator.ts";
import type { GenerateOptions } from "../generator/options.ts";
import { ContextOverflowError } from "../models/errors.ts";
import { requestsInFlight } from "../models/requests-in-flight.ts";
import { ChatTemplateError } from "../prompters/errors.ts";
import { type BatchResult, type Outcome, resultOf } from "./results.ts";
import type { Row } from "./rows.ts";

/** The options that apply to each row of a batch. */
export interface RowOptions<Name extends string = string> extends GenerateOptions<Name> {
  /** A system message for every row that does not start with its own. */
  readonly system?: string | undefined;
}

/** These depend on one request, or on what the model wrote for it. */
const ROW_ERRORS = [ValidationError, DeadEndError, NothingToQuoteError];
/** These come before any decoding, and the cause is either the request or the whole job. */
const PROMPT_ERRORS = [ContextOverflowError, BudgetTooSmallError, ChatTemplateError, InvalidArgumentError];

const TRIVIAL_REQUEST = "Hi";

export function answerRows(
  rows: AsyncIterable<Row>,
  generator: Generator,
  options: RowOptions,
): AsyncGenerator<BatchResult, void, undefined> {
  const answerRow = async (row: Row, signal: AbortSignal): Promise<BatchResult> => {
    signal.throwIfAborted();
    return resultOf(row, "fault" in row ? row : await answer(row.input, generator, { ...options, signal }));
  };
  return mapInOrder(rows, answerRow, { window: requestsInFlight(generator.model), signal: options.signal });
}

/** Returns a fault if this request alone is to blame. Throws if the other requests would fail in the same way. */
export async function answer(input: Input, generator: Generator, options: RowOptions): Promise<Outcome> {
  const { system, ...decoding } = options;
  try {
    const request = withSystem(input, system);
    const { id, usage, ...call } = await generator.generate(request, decoding);
    // A quotation names one of the row's own messages.
    const added = countMessages(request) - countMessages(input);
    const quotes = call.quotes.map((quote) => ({ ...quote, message: quote.message - added }));
    return { call: { ...call, quotes } };
  } catch (error) {
    options.signal?.throwIfAborted();
    const fault = reasonOf(error);
    if (error instanceof ValueRejectedError) return { fault, problems: error.problems };
    if (ROW_ERRORS.some((kind) => error instanceof kind)) return { fault };

    // An unknown error is the model's, and ends the job, unless rendering this prompt alone reproduces it.
    const isKnown = PROMPT_ERRORS.some((kind) => error instanceof kind);
    if (!isKnown && !(await reproduce(error, input, generator, options))) throw error;

    // If a trivial request fails in the same way, the functions or the options are to blame.
    const faultOfJob = await reproduce(error, TRIVIAL_REQUEST, generator, options);
    if (faultOfJob) throw faultOfJob;
    return { fault: isKnown ? fault : `The request cannot be put in a prompt: ${fault}` };
  }
}

/** Tries a request, and returns its error if that is of the same class as `error`. */
async function reproduce(
  error: unknown,
  request: Input,
  generator: Generator,
  { system, onToken, ...decoding }: RowOptions,
): Promise<unknown> {
  // With no budget a trial ends once its prompt is made, and costs no pass of the model.
  const maxTokens = error instanceof BudgetTooSmallError ? decoding.maxTokens : 0;
  try {
    await generator.generate(withSystem(request, system), { ...decoding, maxTokens });
    return undefined;
  } catch (again) {
    // An aborted trial proves nothing. It must not become an error line, since a resume does not retry those.
    decoding.signal?.throwIfAborted();
    return Object(again).constructor === Object(error).constructor ? again : undefined;
  }
}

function countMessages(input: Input): number {
  return typeof input === "string" ? 1 : input.length;
}

function withSystem(input: Input, system: string | undefined): Input {
  if (system === undefined) return input;
  const messages = typeof input === "string" ? [{ role: "user" as const, content: input }] : input;
  const hasOwn = ["system", "developer"].includes(messages[0].role);
  return hasOwn ? messages : [{ role: "system", content: system }, ...messages];
}
