// The kinds of item in a response's output. Each grows by text, and names its events in its own way.

import { newId } from "../ids.ts";
import type { OfferedTool } from "./read-tools.ts";

export type Status = "in_progress" | "completed" | "incomplete";

/** An event's type without `response.`, and its fields besides those that name the item. */
export type ItemEvent = readonly [type: string, fields: object];

export interface OutputItem {
  /** The item with this text. One that is in progress has no parts yet. */
  json(text: string, status: Status): { readonly id: string };
  readonly opening: readonly ItemEvent[];
  delta(delta: string): ItemEvent[];
  closing(text: string): ItemEvent[];
}

/** The events of an item that holds one part of text. */
function partEvents(
  partType: string,
  textType: string,
  fields: object,
  part: (text: string) => object,
  textKey = "text",
): Omit<OutputItem, "json"> {
  return {
    opening: [[`${partType}.added`, { ...fields, part: part("") }]],
    delta: (delta) => [[`${textType}.delta`, { ...fields, delta }]],
    closing: (text) => [
      [`${textType}.done`, { ...fields, [textKey]: text }],
      [`${partType}.done`, { ...fields, part: part(text) }],
    ],
  };
}

export function messageItem(): OutputItem {
  const part = (text: string): object => ({ type: "output_text", text, annotations: [], logprobs: [] });
  return messageOf(part, partEvents("content_part", "output_text", { content_index: 0, logprobs: [] }, part));
}

export function refusalItem(): OutputItem {
  const part = (refusal: string): object => ({ type: "refusal", refusal });
  return messageOf(part, partEvents("content_part", "refusal", { content_index: 0 }, part, "refusal"));
}

function messageOf(part: (text: string) => object, events: Omit<OutputItem, "json">): OutputItem {
  const id = newId("msg_");
  return {
    ...events,
    json: (text, status) => {
      return {
        id,
        type: "message",
        role: "assistant",
        status,
        content: status === "in_progress" ? [] : [part(text)],
      };
    },
  };
}

/** There is nothing to hide, so the summary that a client asks for is the reasoning itself. */
export function reasoningItem(asSummary: boolean): OutputItem {
  const id = newId("rs_");
  const part = (text: string): object => ({ type: asSummary ? "summary_text" : "reasoning_text", text });
  return {
    ...(asSummary
      ? partEvents("reasoning_summary_part", "reasoning_summary_text", { summary_index: 0 }, part)
      : partEvents("content_part", "reasoning_text", { content_index: 0 }, part)),
    json: (text, status) => {
      const parts = status === "in_progress" ? [] : [part(text)];
      return { id, type: "reasoning", ...(asSummary ? { summary: parts } : { summary: [], content: parts }) };
    },
  };
}

/** Its text is the JSON of the arguments. */
export function callItem(callId: string, { own, isCustom }: OfferedTool): OutputItem {
  const heading = { id: newId(isCustom ? "ctc_" : "fc_"), call_id: callId, ...own };
  if (!isCustom) {
    return {
      json: (json, status) => ({ ...heading, type: "function_call", status, arguments: json }),
      opening: [],
      delta: (delta) => [["function_call_arguments.delta", { delta }]],
      closing: (json) => [["function_call_arguments.done", { name: own.name, arguments: json }]],
    };
  }
  const inputIn = (json: string): string => json && JSON.parse(json).input;
  return {
    json: (json, status) => ({ ...heading, type: "custom_tool_call", status, input: inputIn(json) }),
    opening: [],
    // Any part of free text looks whole, so none is sent before the end.
    delta: () => [],
    closing: (json) => [
      ["custom_tool_call_input.delta", { delta: inputIn(json) }],
      ["custom_tool_call_input.done", { input: inputIn(json) }],
    ],
  };
}
