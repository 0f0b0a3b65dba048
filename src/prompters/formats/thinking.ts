/** How a reply marks its reasoning. */
export interface Thinking {
  readonly open: string;
  readonly close: string;
  /** Whitespace after `open`. */
  readonly afterOpen: string;
  /** Whitespace between `close` and the answer. */
  readonly afterClose: string;
  /** Whether the model was trained to reason. If not, the prompt asks it to. */
  readonly native: boolean;
}

export const GENERIC_THINKING: Thinking = {
  open: "<think>",
  close: "</think>",
  afterOpen: "\n",
  afterClose: "\n",
  native: false,
};

const NATIVE_THINKING: readonly Thinking[] = [
  // Qwen3, QwQ, DeepSeek-R1
  { open: "<think>", close: "</think>", afterOpen: "\n", afterClose: "\n\n", native: true },
  // Mistral's reasoning models
  { open: "[THINK]", close: "[/THINK]", afterOpen: "", afterClose: "", native: true },
];

export function thinkingOf(templateSource: string): Thinking {
  const mentioned = ({ open, close }: Thinking): boolean =>
    templateSource.includes(open) || templateSource.includes(close);
  return NATIVE_THINKING.find(mentioned) ?? GENERIC_THINKING;
}

export function thinkClose({ close, afterClose }: Thinking): string {
  return close + afterClose;
}

/**
 * Makes a prompt end inside opened reasoning, or past it. A template may leave the reasoning open,
 * close it empty or not mention it, whatever it was asked for.
 */
export function settleThinking(prompt: string, thinking: Thinking, think: boolean): string {
  const { open, close, afterOpen } = thinking;
  const trimmed = prompt.trimEnd();
  if (trimmed.endsWith(open)) return think ? prompt : prompt + afterOpen + thinkClose(thinking);
  if (!think) return prompt;
  if (!trimmed.endsWith(close)) return prompt + open + afterOpen;
  const reopened = trimmed.slice(0, -close.length).trimEnd();
  return reopened + (reopened.endsWith(open) ? "" : open) + afterOpen;
}
