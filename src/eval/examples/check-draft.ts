import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import type { Input, Message } from "../../core/messages.ts";
import { asMessages, checkInput, lastRequest } from "../../generator/input.ts";
import { withSections } from "../../programs/text/messages.ts";
import { EvalSetError } from "../errors.ts";
import type { EvalCase } from "../eval-case.ts";
import { checkCase } from "../parse-case.ts";
import { allowingNull, answerOf, firstCalls } from "./answers.ts";
import { checkCall } from "./check-call.ts";
import type { Draft, ReadingOptions } from "./draft.ts";
import type { Example, ExampleCall } from "./example.ts";

/** Throws unless the draft is a whole example. Its `group` is empty where the file gives none. */
export function checkDraft(draft: Draft, place: string, rules: ReadingOptions): Example {
  const { id, expects, reply = null, part } = draft;
  const functions = rules.replacesFunctions ? rules.functions : (draft.functions ?? rules.functions);
  if (functions === undefined) throw new EvalSetError("it has no functions: give --functions or --schema");
  if (reply !== null && typeof reply !== "string") throw new EvalSetError('"reply" must be a string');
  const given = draft.answers === undefined ? readCalls(draft.calls) : undefined;
  const messages = withSections(readMessages(draft.input, rules.system), draft.sections ?? []);
  const answers = given?.map(answerOf) ?? draft.answers;
  const category = draft.category ?? (given && categoryOf(given));
  const exactLabels = given !== undefined || draft.exactLabels;
  const evalCase = checkCase(
    { id, category, messages, functions, answers, expects, exactLabels } as EvalCase,
    place,
  );

  const calls = given ?? firstCalls(evalCase);
  if (rules.schema && calls.length !== 1) throw new EvalSetError("with a schema, it must have one answer");
  if (given || !rules.onlyScored)
    for (const call of calls) checkCall(call, evalCase, { quotes: !rules.onlyScored });
  return {
    ...evalCase,
    id: part === undefined ? evalCase.id : `${evalCase.id}, ${part}`,
    answers: given ? allowingNull(evalCase) : evalCase.answers,
    calls,
    reply: reply?.trim() ? reply : undefined,
    group: String(draft.group ?? ""),
  };
}

function categoryOf(calls: readonly ExampleCall[]): string {
  return calls.length === 0 ? "no call" : calls.length === 1 ? calls[0].name : "several calls";
}

function readMessages(input: unknown, system: string | undefined): readonly Message[] {
  checkInput(input as Input);
  const messages = asMessages(input as Input);
  if (messages.length < 2 && messages[0]?.role !== "system" && lastRequest(messages).trim() === "")
    throw new EvalSetError("the request is empty");
  const hasOwn = ["system", "developer"].includes(messages[0].role);
  return system === undefined || hasOwn ? messages : [{ role: "system", content: system }, ...messages];
}

/** A call may have OpenAI's wrapping, and its arguments may be JSON text. */
function readCalls(calls: unknown): ExampleCall[] {
  if (!Array.isArray(calls))
    throw new EvalSetError('"calls" must be a list, which is empty if no call is due');
  return calls.map((call) => {
    const { name, arguments: given, ...others } = Object(call?.function ?? call);
    // Arguments under another key would be taught as none.
    if (typeof name !== "string" || (given === undefined && Object.values(others).some(isJsonObject)))
      throw new EvalSetError('a call must be { "name", "arguments" }');
    const value = typeof given === "string" ? parseArguments(given, name) : (given ?? {});
    if (!isJsonObject(value)) throw new EvalSetError(`${name}: the arguments must be an object`);
    return { name, argumentsJson: stringifyExactJson(value) };
  });
}

function parseArguments(json: string, name: string): unknown {
  try {
    return parseExactJson(json.trim() || "{}");
  } catch (cause) {
    throw new EvalSetError(`${name}: the arguments are not JSON`, { cause });
  }
}
