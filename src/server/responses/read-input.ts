import { stringifyExactJson } from "../../core/exact-json.ts";
import type { Warn } from "../../tools/foreign-functions.ts";
import { ApiError, invalid } from "../errors.ts";
import { readArguments, readId, readResult, readText } from "../reading/content.ts";
import { Field } from "../reading/field.ts";
import { History } from "../reading/history.ts";
import { readMessage } from "../reading/message.ts";
import type { ResponseMemory } from "./memory.ts";
import { offeredName } from "./read-tools.ts";

/** The items of the previous response and then the request's own, with references looked up. */
export function gatherItems(body: Field, memory: ResponseMemory): Field[] {
  let recalled = 0;
  const recall = (id: Field, code: string): Field[] => {
    const found = memory.recall(id.string());
    if (!found) {
      const message = `The id in '${id.path}' was not found. The server keeps only its latest responses, in memory.`;
      throw new ApiError(400, code, message, id.path);
    }
    // A short body could otherwise name one long item a million times.
    recalled += found.characters;
    if (recalled > memory.maxCharacters) throw invalid(id.path, "the request refers to too much.");
    return new Field(found.items, id.path).items();
  };
  const [previous, input] = [body.at("previous_response_id"), body.at("input")];
  const earlier = previous.isGiven ? recall(previous, "previous_response_not_found") : [];
  if (typeof input.value === "string")
    return [...earlier, new Field({ role: "user", content: input.value }, "input")];
  const own = input.isGiven || !previous.isGiven ? input.items() : [];
  return earlier.concat(
    own.flatMap((item) =>
      itemType(item) === "item_reference" ? recall(item.at("id"), "item_not_found") : item,
    ),
  );
}

export function itemType(item: Field): string {
  const isReference = item.at("id").isGiven && !item.first("role", "content").isGiven;
  return item.at("type").optional?.string() ?? (isReference ? "item_reference" : "message");
}

/** One turn of the assistant comes as several items: its reasoning, its text and each call. */
export function readItems(instructions: string | undefined, items: readonly Field[], warn: Warn): History {
  const history = new History({ joinsAnswers: true });
  if (instructions) history.say("system", instructions);
  for (const item of items) {
    const type = itemType(item);
    if (type === "message") {
      readMessage(item, history, warn);
    } else if (type === "reasoning") {
      const texts = [item.at("content"), item.at("summary")].map(
        (parts) => parts.optional && readText(parts),
      );
      const reasoning = texts.find(Boolean);
      if (reasoning) history.answer({ reasoning });
    } else if (type === "function_call" || type === "custom_tool_call") {
      const name = offeredName(item.at("namespace").optional?.string(), item.at("name").string());
      const json =
        type === "function_call"
          ? readArguments(item.at("arguments"))
          : stringifyExactJson({ input: item.at("input").value ?? "" });
      history.answer({ calls: [{ id: readId(item.at("call_id")), name, arguments: json }] });
    } else if (type === "function_call_output" || type === "custom_tool_call_output") {
      history.result(readResult(item.at("output"), warn), { field: item }, readId(item.at("call_id")));
    } else if (type !== "additional_tools") {
      warn(`Items of the type ${JSON.stringify(type)} are ignored.`);
    }
  }
  return history;
}
