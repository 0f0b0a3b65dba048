import { integerFrom, NAME, ofType, type Rules } from "../core/option-rules.ts";
import { CALL_RULES, GENERATOR_RULES, type GeneratorOptions } from "../generator/options.ts";
import type { RequestRecord } from "./request-meter.ts";

export const DEFAULT_MAX_BODY_BYTES = 4 * 1024 * 1024;
export const DEFAULT_MAX_QUEUE = 64;

export interface FetchOptions extends GeneratorOptions {
  /** Requests must then carry it as a bearer token, or as `x-api-key`. Default: none is asked for. */
  readonly apiKey?: string | undefined;
  /** The budget of a request that sets none. Default: the rest of the context. */
  readonly maxTokens?: number | undefined;
  /** A larger body gets a 413. Default: 4 MiB. */
  readonly maxBodyBytes?: number | undefined;
  /** The most requests at once, waiting or running. Each holds its body, and one more gets a 429. Default: 64. */
  readonly maxQueue?: number | undefined;
  /**
   * Whether a stream sends a call's arguments, and a structured answer, as they are written. A call that the budget
   * closes, or one that is rejected, then stays unfinished. Default: false, which sends each whole when the reply is done.
   */
  readonly streamCalls?: boolean | undefined;
  /** For a request that does not set `surecall.coerce`: gives the closest valid value in place of a problem. Default: false. */
  readonly coerce?: boolean | undefined;
  /** For a request that does not set `surecall.now`: the present, for quoted dates. Default: none. */
  readonly now?: Date | string | undefined;
  /** For a request that does not set `surecall.locale`: how quoted numbers and dates are written. Default: none. */
  readonly locale?: string | undefined;
  /** Told, once for each cause, what was mended or ignored in a request. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
  /** Sees the tokens and times of each request when it has ended. Default: none. */
  readonly onRequest?: ((record: RequestRecord) => void) | undefined;
  /** Sees the cause of each 500. Default: `console.error`. */
  readonly onError?: ((error: unknown) => void) | undefined;
}

export const FETCH_RULES: Rules<FetchOptions> = {
  ...GENERATOR_RULES,
  apiKey: NAME,
  maxTokens: integerFrom(1),
  maxBodyBytes: integerFrom(1),
  maxQueue: integerFrom(1),
  streamCalls: ofType("boolean"),
  coerce: ofType("boolean"),
  now: CALL_RULES.now,
  locale: CALL_RULES.locale,
  onWarning: ofType("function"),
  onRequest: ofType("function"),
  onError: ofType("function"),
};
