import { parse, textOf } from "../../batch/input/json-input.ts";
import { NOTHING_TO_ASK, PromptTemplate } from "../../batch/input/prompt-template.ts";
import { isJsonObject, type JsonSchemaObject } from "../../core/json-schema.ts";
import { jsonLines, type Line } from "../../core/lines.ts";
import type { TextFile } from "../../core/text-file.ts";
import { EvalSetError } from "../errors.ts";
import { chatDrafts } from "./chat-examples.ts";
import type { Draft, ExampleRow, ReadingOptions } from "./draft.ts";

/** JSON Lines or a JSON array. The members of each row tell its format. */
export async function* jsonExamples(file: TextFile, options: ReadingOptions): AsyncGenerator<ExampleRow> {
  for await (const line of jsonLines(file)) {
    const place = `line ${line.number}`;
    yield { place, drafts: () => draftsOf(objectIn(line), place, options) };
  }
}

function objectIn(line: Line): JsonSchemaObject {
  const parsed = parse(line);
  if ("fault" in parsed) throw new EvalSetError(parsed.fault);
  if (!isJsonObject(parsed.value))
    throw new EvalSetError('it must be an object, such as { "input", "calls" }');
  return parsed.value;
}

function draftsOf(row: JsonSchemaObject, place: string, options: ReadingOptions): Draft[] {
  const {
    id,
    category,
    group,
    expects,
    exactLabels,
    reply,
    answers,
    messages,
    tools,
    functions = tools,
  } = row;
  const common = { id, category, group, functions };
  const calls = row.calls ?? resultIn(row, options);
  if (calls !== undefined || answers !== undefined)
    return [{ ...common, input: inputIn(row, options), calls, answers, expects, exactLabels, reply }];
  if (!Array.isArray(messages) || !messages.some((message) => message?.role === "assistant"))
    throw new EvalSetError('it has no "calls" or "answers", and no "messages" with a reply of the assistant');
  return chatDrafts(messages, options.schema).map((turn) => ({ ...common, ...turn, group: group ?? place }));
}

/** The answer as `batch` writes it, or for a schema as a member for each field. */
function resultIn(row: JsonSchemaObject, { schema }: ReadingOptions): unknown[] | undefined {
  if (row.answers !== undefined) return undefined;
  if (!schema) return "name" in row && "arguments" in row ? [row] : undefined;
  const { name, parameters } = schema.definition;
  const { properties = {} } = Object(parameters);
  if (Object.hasOwn(row, "value") && !Object.hasOwn(properties, "value"))
    return [{ name, arguments: row.value }];
  const fields = Object.entries(row).filter(([key]) => Object.hasOwn(properties, key));
  return fields.length > 0 ? [{ name, arguments: Object.fromEntries(fields) }] : undefined;
}

function inputIn(row: JsonSchemaObject, { prompt }: ReadingOptions): unknown {
  const own = row.input ?? row.messages ?? row.prompt;
  const template = prompt === undefined ? undefined : new PromptTemplate(prompt);
  if (template && (own === undefined || template.names.every((name) => name in row))) {
    const request = template.bind(Object.keys(row))(Object.values(row).map(textOf));
    if (request === undefined) throw new EvalSetError(NOTHING_TO_ASK);
    return request;
  }
  if (own !== undefined) return own;
  throw new EvalSetError(
    "finishReason" in row
      ? "a result of batch in JSON Lines does not hold its request: give batch a .csv or .xlsx file as --out"
      : 'it has no "input": give one, or make it from other members with --prompt',
  );
}
