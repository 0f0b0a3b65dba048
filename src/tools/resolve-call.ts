import { InvalidArgumentError } from "../core/errors.ts";
import type { ToolCall } from "../core/messages.ts";
import { DuplicateFunctionError } from "../generator/errors.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { isStandardSchema, parseWith } from "../schema/standard-schema.ts";
import { createValidator } from "../schema/validator.ts";
import { parseArguments, whyRounded } from "./long-integers.ts";
import { readTool, type Tool } from "./tool.ts";
import { describeFailure } from "./tool-message.ts";

/** A call whose tool exists and whose arguments have passed its schema. */
export interface ResolvedCall {
  readonly tool: Tool;
  /** With a Standard Schema, its parsed output. */
  readonly arguments: unknown;
  readonly argumentsJson: string;
}

const validators = new WeakMap<SchemaNode, (json: string) => string | undefined>();

/** A mistake by the model is returned as `error`, worded for the model. A mistake by the host throws. */
export async function resolveCall(
  tools: readonly Tool[],
  toolCall: ToolCall,
): Promise<ResolvedCall | { readonly error: string }> {
  checkTools(tools);
  const { name, arguments: written } = toolCall?.function ?? {};
  if (typeof toolCall?.id !== "string" || typeof name !== "string" || typeof (written ?? "") !== "string") {
    throw new InvalidArgumentError(
      "Expected an item of `message.tool_calls`: { id, function: { name, arguments } }, with arguments as JSON text.",
    );
  }
  const tool = tools.find((each) => each.name === name);
  if (!tool) return { error: `Error: Unknown function: ${name}` };

  const argumentsJson = written?.trim() || "{}";
  const verdict = await checkArguments(tool, argumentsJson);
  if ("error" in verdict) return verdict;
  if ("problem" in verdict) return { error: `Error: Invalid arguments for ${name}: ${verdict.problem}` };
  return { tool, arguments: verdict.value, argumentsJson };
}

export function checkTools(tools: readonly Tool[]): void {
  if (!Array.isArray(tools)) throw new InvalidArgumentError("The tools must be an array.");
  const names = Array.from(tools, (tool) => readTool(tool).name);
  const unique = new Set<string>();
  for (const name of names) {
    if (unique.has(name)) throw new DuplicateFunctionError(name, [...new Set(names)]);
    unique.add(name);
  }
}

async function checkArguments(
  tool: Tool,
  json: string,
): Promise<{ value: unknown } | { problem: string } | { error: string }> {
  const { root, given } = readTool(tool).parameters;
  const validate = validators.get(root) ?? createValidator(root);
  validators.set(root, validate);
  const problem = validate(json) ?? (json.startsWith("{") ? undefined : "the value must be an object");
  if (problem !== undefined) return { problem };
  const args = parseArguments(json);
  // A schema library refuses a bigint where it declares a number, or coerces it and so rounds it.
  const refusal = isStandardSchema(given) ? whyRounded(args, "its schema's library") : undefined;
  if (refusal !== undefined) return { error: `Error: ${refusal}` };
  // A transform is the tool's own code, and may throw on a value that the model chose.
  return parseWith(given, args).catch((error: unknown) => ({ error: describeFailure(error) }));
}
