// A name, and arguments, each after a prompt of its own. Any prompter allows that, also one without a format.

import type { Input } from "../../core/messages.ts";
import { tokenizePrompt } from "../../engine/prompt-tokens.ts";
import { argumentsScript, nameScript } from "../../engine/script/call-scripts.ts";
import { ScriptCursor } from "../../engine/script/script-cursor.ts";
import { functionPrefix } from "../function-prefix.ts";
import {
  argumentsIn,
  type ChosenName,
  nameIn,
  spansOf,
  type WrittenCall,
  type WrittenDocument,
} from "./read-spans.ts";
import type { ActiveRequest } from "./request.ts";

/** Where the second prompt continues the first, the model's cache makes the two as fast as one. */
export async function writeNameAndArguments(
  request: ActiveRequest,
  name: string | undefined,
): Promise<WrittenCall> {
  const { usage } = request.decoder;
  const chosen =
    name === undefined
      ? await writeName(request, { withArguments: true })
      : { name, probability: 1, isCut: false };
  const nameTokens = usage.completionTokens;
  const written = await writeArguments(request, request.input, chosen.name);
  // The arguments' prompt holds the name, which has been counted as completion.
  usage.promptTokens = Math.max(0, usage.promptTokens - nameTokens);
  return { chosen, written };
}

/** With `withArguments`, a name is allowed only where its shortest arguments fit the budget too. */
export async function writeName(
  { functionSet, decoder, input }: ActiveRequest,
  { withArguments }: { withArguments: boolean },
): Promise<ChosenName> {
  const { model } = decoder;
  const names = functionSet.names();
  const prompt = tokenizePrompt(model, functionSet.prompt(input));
  const budget = decoder.budget(prompt, { maxLength: Number.POSITIVE_INFINITY });
  const script = nameScript(names, (name) => {
    if (!withArguments) return { tokens: 0, length: 0 };
    const shortest = budget.shortest(
      ScriptCursor.start(model, argumentsScript(name, functionSet.parameters(name), functionSet.format)),
    );
    return { tokens: shortest?.cost ?? Number.POSITIVE_INFINITY, length: shortest?.length ?? 0 };
  });
  const between = withArguments ? Math.max(...names.map(functionSet.format.tokensAfter)) : 0;
  const decoding = await decoder.write(script, {
    shape: { format: functionSet.format },
    name: "name",
    prompt,
    functionPrefix: () => functionPrefix(model, functionSet),
    limits: { contextSize: model.contextSize - between },
    heal: true,
  });
  return nameIn(decoder, decoding, spansOf(decoding, "name")[0]);
}

export async function writeArguments(
  { functionSet, decoder }: ActiveRequest,
  input: Input,
  name: string,
  maxLength?: number,
): Promise<WrittenDocument> {
  const prompt = tokenizePrompt(decoder.model, functionSet.prompt(input, name));
  const decoding = await decoder.write(
    argumentsScript(name, functionSet.parameters(name), functionSet.format),
    {
      shape: { format: functionSet.format },
      name: "arguments",
      prompt,
      functionPrefix: () => functionPrefix(decoder.model, functionSet),
      limits: maxLength === undefined ? {} : { maxLength },
      heal: true,
    },
  );
  decoder.usage.promptTokens += prompt.length;
  return argumentsIn(decoder, decoding, spansOf(decoding, "arguments")[0]);
}
