import { stringifyExactJson } from "../../core/exact-json.ts";
import { ChatTemplateError } from "../errors.ts";
import type { ChatTurn, PastCall } from "../history.ts";
import { compileJinja } from "../jinja/template.ts";
import type { ChatTemplate, FunctionDescription } from "../prompter.ts";

/** How one template wants its input. They agree on OpenAI's messages in outline only. */
export interface TemplateConventions {
  /** Whether `tools` must be a list even where there are none. */
  readonly needsTools: boolean;
  /** The key of a message that holds its reasoning, or `"content"` for a part of its content. */
  readonly reasoningKey: string;
  /** Whether every assistant message must have that key. */
  readonly needsReasoning: boolean;
  /** Whether a message with calls must have null as its content. */
  readonly nullContent: boolean;
  readonly argumentsAsText: boolean;
  /** Whether an id holds the name, as in Kimi's `functions.NAME:0`. */
  readonly namedIds: boolean;
  /** The variables, beside `enable_thinking`, that switch thinking on or off. */
  readonly thinkingSwitch: (think: boolean) => object;
}

export const USUAL_CONVENTIONS: TemplateConventions = {
  needsTools: false,
  reasoningKey: "reasoning_content",
  needsReasoning: false,
  nullContent: false,
  argumentsAsText: false,
  namedIds: false,
  thinkingSwitch: () => ({}),
};

export interface RenderOptions {
  readonly conventions: TemplateConventions;
  readonly functions?: readonly FunctionDescription[];
  readonly think?: boolean;
  /** False stops after the last message, and not where the reply begins. */
  readonly forReply?: boolean;
  /** The caller's own, beside `OWN_VARIABLES`. */
  readonly variables?: object | undefined;
  /** Default: `JSON.parse`. */
  readonly parseArguments?: (json: string) => unknown;
}

/** The variables that follow from the request and the model. The call format was derived with them. */
export const OWN_VARIABLES: readonly string[] = [
  ...["messages", "tools", "add_generation_prompt", "bos_token", "eos_token"],
  ...["enable_thinking", "thinking", "thinking_mode", "disable_reasoning"],
];

/** Renders a conversation. Throws `ChatTemplateError`. */
export type Render = (turns: readonly ChatTurn[], options: RenderOptions) => string;

/** Compiles a template, which is given the variables that Hugging Face's `apply_chat_template` gives. */
export function compileTemplate({ source, bosToken = "", eosToken = "" }: ChatTemplate): Render {
  const template = explained("does not parse", () => compileJinja(source));
  return (turns, options) => {
    const { conventions, functions = [], think = false, forReply = true } = options;
    const tools = functions.map(toTool);
    const variables = {
      ...options.variables,
      messages: toMessages(turns, options),
      tools: tools.length > 0 || conventions.needsTools ? tools : null,
      add_generation_prompt: forReply,
      enable_thinking: think,
      ...conventions.thinkingSwitch(think),
      bos_token: bosToken,
      eos_token: eosToken,
      // FireFunction takes these two in place of `tools`.
      ...(template.variables.has("functions") &&
        !template.variables.has("tools") && { functions: stringifyExactJson(tools, 2), datetime: today() }),
    };
    return explained("refused the conversation", () => template.render(variables));
  };
}

/** Without the time, which would change the prompt's start with every request. */
function today(): string {
  const [, day, month, year] = new Date().toUTCString().split(" ");
  return `${month} ${day} ${year} 00:00:00 GMT`;
}

function toTool({ name, description, parameters }: FunctionDescription): object {
  return { type: "function", function: { name, description, parameters } };
}

function toMessages(
  turns: readonly ChatTurn[],
  { conventions, parseArguments = JSON.parse }: RenderOptions,
): object[] {
  let count = 0;
  const withId = (call: PastCall): PastCall =>
    conventions.namedIds ? { ...call, id: `functions.${call.name}:${count++}` } : call;
  return turns.flatMap((turn) => {
    const calls = (turn.calls ?? []).map(withId);
    const toolCalls = calls.map(({ id, name, arguments: json }) => ({
      id,
      type: "function",
      function: { name, arguments: conventions.argumentsAsText ? json : parseArguments(json) },
    }));
    const message = {
      role: turn.role,
      content: conventions.nullContent && calls.length > 0 ? null : turn.text,
      ...reasoningOf(turn, conventions),
      // Templates test for the key, so an empty list is left out.
      ...(calls.length > 0 && { tool_calls: toolCalls }),
    };
    const results = calls.flatMap(({ id, name, result }) =>
      result === undefined ? [] : { role: "tool", tool_call_id: id, name, content: result },
    );
    return [message, ...results];
  });
}

function reasoningOf(
  { role, text, reasoning = "" }: ChatTurn,
  { reasoningKey, needsReasoning }: TemplateConventions,
): object {
  if (!reasoning && !(needsReasoning && role === "assistant")) return {};
  if (reasoningKey !== "content") return { [reasoningKey]: reasoning || "" };
  return {
    content: [
      { type: "thinking", thinking: reasoning },
      { type: "text", text },
    ],
  };
}

function explained<T>(failure: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new ChatTemplateError(`The chat template ${failure}: ${reason}`, { cause });
  }
}
