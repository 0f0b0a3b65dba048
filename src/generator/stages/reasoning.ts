import type { RequestDecoder, ScriptDecoding } from "../../engine/request-decoder.ts";
import type { Format } from "../../engine/script/format.ts";
import { reasoningScript } from "../../engine/script/reply-script.ts";
import type { Part } from "../../engine/script/script.ts";
import { ScriptCursor } from "../../engine/script/script-cursor.ts";
import { spansOf, textIn } from "./read-spans.ts";

export interface ReasoningJob {
  readonly format: Format;
  /** It ends inside opened reasoning. */
  readonly prompt: readonly number[];
  /** What stands between the reasoning and the reply. */
  readonly cue: readonly number[];
  readonly reply: readonly Part[];
  /** Default: half of what the reply can spare. */
  readonly mostTokens: number | undefined;
  readonly onProgress: (decoding: ScriptDecoding) => void;
}

/** The fewest tokens that close reasoning and finish a reply after it. */
export function shortestEndings(
  decoder: RequestDecoder,
  { format, prompt, reply }: Pick<ReasoningJob, "format" | "prompt" | "reply">,
): { closing: number; reply: number } {
  const budget = decoder.budget(prompt);
  const costOf = (parts: readonly Part[]): number =>
    budget.shortest(ScriptCursor.start(decoder.model, parts))?.cost ?? 0;
  return { closing: costOf(reasoningScript(format)), reply: costOf(reply) };
}

/** Writes reasoning, and closes it while the reply still fits. Gives the prompt for that reply. */
export async function writeReasoning(
  decoder: RequestDecoder,
  job: ReasoningJob,
): Promise<{ text: string; prompt: number[] }> {
  const { format, prompt, cue, reply, mostTokens, onProgress } = job;
  const budget = decoder.budget([...prompt, ...cue]);
  const costs = shortestEndings(decoder, job);
  budget.require(ScriptCursor.start(decoder.model, reply), costs.closing);
  const spare = budget.room - costs.closing - costs.reply;
  const maxTokens = costs.closing + Math.min(mostTokens ?? Math.floor(spare / 2), spare);

  const decoding = await decoder.write(reasoningScript(format), {
    shape: { format },
    name: "reasoning",
    prompt,
    limits: { maxTokens },
    heal: false,
    onProgress,
  });
  return { text: textIn(decoding, spansOf(decoding, "reasoning")[0]), prompt: [...decoding.tokens, ...cue] };
}
