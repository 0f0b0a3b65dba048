// A shortlist depends only on the messages up to the latest request, and keeps the functions' own order. So the
// steps of one tool loop share a prompt prefix, and so do two requests that get the same functions.

import { InvalidArgumentError } from "../../core/errors.ts";
import type { Input, Message } from "../../core/messages.ts";
import type { FunctionDescription } from "../../prompters/prompter.ts";
import { UnknownFunctionError } from "../errors.ts";
import { asMessages, calledIn, lastRequest } from "../input.ts";
import type { GeneratorOptions } from "../options.ts";
import { rankBySearch } from "./rank-by-search.ts";

export interface ShortlistRequest extends Pick<GeneratorOptions, "shortlist" | "rankFunctions"> {
  readonly functions: readonly FunctionDescription[];
  readonly input: Input;
  /** The function that the caller has named, if any. */
  readonly required: string | undefined;
}

export function needsShortlist({
  functions,
  shortlist = Number.POSITIVE_INFINITY,
}: ShortlistRequest): boolean {
  return functions.length > shortlist;
}

/** The names of the functions to offer. It does not wait for a user's ranking beyond an abort. */
export async function chooseShortlist(request: ShortlistRequest, signal?: AbortSignal): Promise<string[]> {
  return pick(request, await rank(request, signal));
}

export function rank(request: ShortlistRequest, signal?: AbortSignal): Promise<readonly string[]> {
  const { functions, input, rankFunctions = rankBySearch } = request;
  const ranking = rankFunctions(lastRequest(input), functions, splitAtRequest(input).asked);
  return unlessAborted(Promise.resolve(ranking), signal);
}

/** For a caller that cannot wait: the shortlist by the default ranking. */
export function searchShortlist(request: ShortlistRequest): string[] {
  const { functions, input } = request;
  return pick(request, rankBySearch(lastRequest(input), functions, splitAtRequest(input).asked));
}

function pick(request: ShortlistRequest, ranked: readonly string[]): string[] {
  const { candidates, places } = lineUp(request, ranked);
  const chosen = new Set(candidates.slice(0, places));
  return request.functions.map(({ name }) => name).filter((name) => chosen.has(name));
}

/** All the names, in the order in which they get a place. Those that are required or in use always have one. */
export function lineUp(
  { functions, input, required, shortlist = 0 }: ShortlistRequest,
  ranked: readonly string[],
): { candidates: string[]; places: number } {
  const names = functions.map(({ name }) => name);
  const known = new Set(names);
  if (!Array.isArray(ranked) || ranked.some((name) => typeof name !== "string")) {
    throw new InvalidArgumentError("rankFunctions must return an array of the functions' names.");
  }
  const unknown = [required ?? [], ranked].flat().find((name) => !known.has(name));
  if (unknown !== undefined) throw new UnknownFunctionError(unknown, names);

  const called = calledIn(splitAtRequest(input).steps).filter((name) => known.has(name));
  const certain = new Set([required ?? [], called].flat());
  return {
    candidates: [...new Set([...certain, ...ranked, ...names])],
    places: Math.max(shortlist, certain.size),
  };
}

/** The messages through the user's latest, and the steps that have been taken since. */
function splitAtRequest(input: Input): { asked: readonly Message[]; steps: readonly Message[] } {
  const messages = asMessages(input);
  const end = messages.findLastIndex(({ role }) => role === "user") + 1;
  return { asked: messages.slice(0, end), steps: messages.slice(end) };
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
