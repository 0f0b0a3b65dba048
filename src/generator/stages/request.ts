import type { Input } from "../../core/messages.ts";
import type { RequestDecoder } from "../../engine/request-decoder.ts";
import type { FunctionSet } from "../function-set.ts";
import type { QuoteSource } from "../quote-source.ts";
import type { ReadingOptions } from "../quoted-values/reading.ts";
import type { Call } from "../results.ts";

/** One call of a generator's method. */
export interface ActiveRequest {
  readonly functionSet: FunctionSet;
  readonly decoder: RequestDecoder;
  readonly input: Input;
  readonly quotable: QuoteSource;
  readonly retries: number;
  readonly coerce: boolean;
  readonly reading: ReadingOptions;
}

/** How a call or a reply of this request ended. */
export function finishOf(
  { decoder: { cutBy } }: ActiveRequest,
  isCut: boolean,
): Pick<Call, "finishReason" | "cutBy"> {
  return isCut ? { finishReason: "length", ...(cutBy && { cutBy }) } : { finishReason: "stop" };
}
