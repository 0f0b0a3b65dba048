import { Template } from "@huggingface/jinja";
import { ChatTemplateError } from "./errors.ts";
import type { Turn } from "./history.ts";
import type { ChatTemplate, FunctionDescription } from "./prompter.ts";

export interface RenderOptions {
  readonly functions?: readonly FunctionDescription[];
  readonly think?: boolean;
  /** Default: `JSON.parse`. */
  readonly parseArguments?: (json: string) => unknown;
}

/** Renders a conversation up to where the reply begins. Throws `ChatTemplateError`. */
export type Render = (turns: readonly Turn[], options?: RenderOptions) => string;

/** Compiles a template, which is given the variables that Hugging Face's `apply_chat_template` gives. */
export function compileTemplate({ source, bosToken = "", eosToken = "" }: ChatTemplate): Render {
  const template = explained("does not parse", () => new Template(source));
  return (turns, { functions = [], think = false, parseArguments = JSON.parse } = {}) => {
    const variables = {
      messages: turns.flatMap((turn) => toMessages(turn, parseArguments)),
      tools: functions.length > 0 ? functions.map(toTool) : null,
      add_generation_prompt: true,
      enable_thinking: think,
      bos_token: bosToken,
      eos_token: eosToken,
    };
    return explained("refused the conversation", () => template.render(variables));
  };
}

function toTool({ name, description, parameters }: FunctionDescription): object {
  return { type: "function", function: { name, ...(description && { description }), parameters } };
}

function toMessages({ role, text, reasoning, calls = [] }: Turn, parse: (json: string) => unknown): object[] {
  const toolCalls = calls.map((call) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: parse(call.arguments) },
  }));
  const message = {
    role,
    content: text,
    ...(reasoning && { reasoning_content: reasoning }),
    // Templates test for the key, so an empty list is left out.
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
  const results = calls.flatMap(({ id, name, result }) =>
    result === undefined ? [] : { role: "tool", tool_call_id: id, name, content: result },
  );
  return [message, ...results];
}

function explained<T>(failure: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new ChatTemplateError(`The chat template ${failure}: ${reason}`, { cause });
  }
}
