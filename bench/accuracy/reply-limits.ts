/** The same for every runner. */
export interface ReplyLimits {
  readonly maxTokens: number;
  /** A reply that opens with this many tokens of prose is stopped. That saves time, and loses a late call. */
  readonly maxProse: number;
}
