import { once } from "../../core/once.ts";
import type { ScriptDecoding } from "../../engine/request-decoder.ts";
import { afterAddedSpace, replyScript } from "../../engine/script/reply-script.ts";
import type { EndPart } from "../../engine/script/script.ts";
import { ScriptCursor } from "../../engine/script/script-cursor.ts";
import { functionPrefix } from "../function-prefix.ts";
import type { Delta } from "../results.ts";
import type { DeltaEmitter } from "./delta-emitter.ts";
import { likelyCall } from "./likely-call.ts";
import { spansOf, textIn } from "./read-spans.ts";
import { shortestEndings, writeReasoning } from "./reasoning.ts";
import type { CallGuard } from "./repeated-calls.ts";
import { watchCopies } from "./repeated-items.ts";
import type { Plan } from "./reply-plan.ts";
import type { ActiveRequest } from "./request.ts";

/** Writes the reasoning, if any, and then the reply. */
export async function writeStages(
  { functionSet, decoder }: ActiveRequest,
  plan: Plan,
  guard: CallGuard,
  emit: (delta: Delta) => void,
  newEmitter: () => DeltaEmitter,
): Promise<{ reasoning: string; decoding: ScriptDecoding; emitter: DeltaEmitter }> {
  const { options, extras, asked, shape } = plan;
  const { model, usage } = decoder;
  const { format, prefix } = shape;
  const { think } = options;
  const { maxCopies, isBareCall = false } = extras;
  const { cue } = plan.prompt;
  let prompt = await plan.prompt.tokens();
  usage.promptTokens = plan.prompt.count();

  const reply = replyScript(shape);
  const mostTokens = typeof think === "number" ? think : undefined;
  let reasoning = "";
  const reason = async (opened: readonly number[]): Promise<void> => {
    const onProgress = newEmitter().update;
    ({ text: reasoning, prompt } = await writeReasoning(decoder, {
      format,
      prompt: opened,
      cue,
      reply,
      mostTokens,
      onProgress,
    }));
  };
  const write = async (
    script: typeof reply,
  ): Promise<{ decoding: ScriptDecoding; emitter: DeltaEmitter }> => {
    const [emitter, watch] = [newEmitter(), watchCopies(maxCopies)];
    if (prefix !== "") {
      // A reply that cannot fit must fail before any of it is sent.
      decoder.budget(prompt).require(ScriptCursor.start(model, script));
      emit({ type: "text", delta: prefix });
    }
    // A model writes the space that its tokenizer puts after a control token. A call's markup allows for it.
    const isSpaced = !shape.mustCall && model.spacing?.("a", prompt.at(-1), undefined) === " a";
    const forecast = shape.functions.size > 0 ? likelyCall(functionSet, decoder.texts.request) : undefined;
    const decoding = await decoder.write(isSpaced ? afterAddedSpace(script) : script, {
      shape,
      name: "reply",
      prompt,
      functionPrefix: () => functionPrefix(model, functionSet, asked),
      // After a prefix the model may be in the middle of a word. Elsewhere the reply starts a new token.
      heal: prefix !== "",
      opensInPrompt: isBareCall,
      forecast,
      ...(isBareCall && { stageAt: (cursor) => (cursor.hasBegunDocument ? "arguments" : "name") }),
      interrupt: guard.interrupt,
      onProgress: (progress) => {
        watch(progress);
        emitter.update(progress);
      },
    });
    const [called] = spansOf(decoding, "name");
    forecast?.record(called && textIn(decoding, called));
    return { decoding, emitter };
  };

  if (think) {
    await reason(prompt);
  } else {
    // Refusing a think block that nobody asked for would only spill its text into the content.
    const reserve = once(() => {
      const costs = shortestEndings(decoder, { format, prompt, reply });
      return { tokens: costs.closing + costs.reply, length: 0 };
    });
    const onThink: EndPart = { kind: "end", reserve };
    const first = await write(replyScript(shape, onThink));
    if (first.decoding.cursor.settled().at(-1)?.part !== onThink) return { reasoning, ...first };
    await reason(first.decoding.tokens);
  }
  const written = await write(reply);
  return { reasoning, ...written };
}
