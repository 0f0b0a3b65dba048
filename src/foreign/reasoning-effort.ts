/** The tokens of reasoning for each effort, under the names that OpenAI, Anthropic and the AI SDK share. */
const REASONING_TOKENS = {
  none: 0,
  minimal: 128,
  low: 512,
  medium: 1024,
  high: 2048,
  xhigh: 4096,
  max: 8192,
};

export type Effort = keyof typeof REASONING_TOKENS;

export const EFFORTS = Object.keys(REASONING_TOKENS) as Effort[];

/** The option `think` for an effort. Half of a budget is left for the answer. */
export function thinkFor(effort: Effort, maxTokens = Number.POSITIVE_INFINITY): number {
  return Math.min(REASONING_TOKENS[effort], Math.floor(maxTokens / 2));
}
