// node-llama-cpp's own function calling, set up as its guide to external chat state shows.

import { type ChatHistoryItem, type ChatModelFunctions, getLlama, LlamaChat } from "node-llama-cpp";
import type { Runner } from "../../src/cli/eval/eval-case.ts";
import type { Message } from "../../src/core/messages.ts";
import { readHistory } from "../../src/prompters/history.ts";
import type { ReplyLimits } from "./reply-limits.ts";

export interface PeerSettings extends ReplyLimits {
  readonly model: string;
  readonly threads: number;
  readonly contextSize: number;
}

export async function nodeLlamaCppRunner(settings: PeerSettings): Promise<Runner> {
  const { threads, contextSize, maxTokens, maxProse } = settings;
  const llama = await getLlama({ maxThreads: threads });
  const model = await llama.loadModel({ modelPath: settings.model });
  const context = await model.createContext({ contextSize, threads });
  const chat = new LlamaChat({ contextSequence: context.getSequence() });

  return async ({ messages, functions }) => {
    const described = functions.map(({ name, description, parameters }) => [
      name,
      { description, params: parameters },
    ]);
    const opening = messages[0].role === "system" ? [] : chat.chatWrapper.generateInitialChatHistory();
    const patience = new AbortController();
    let prose = 0;
    const { functionCalls = [] } = await chat.generateResponse(
      [...opening, ...toHistory(messages), { type: "model", response: [] }],
      {
        functions: Object.fromEntries(described) as ChatModelFunctions,
        maxTokens,
        signal: patience.signal,
        stopOnAbortSignal: true,
        onToken: (tokens) => {
          prose += tokens.length;
          if (prose >= maxProse) patience.abort();
        },
      },
    );
    return {
      calls: functionCalls.map(({ functionName, params }) => ({
        name: functionName,
        argumentsJson: JSON.stringify(params ?? {}),
      })),
    };
  };
}

function toHistory(messages: readonly Message[]): ChatHistoryItem[] {
  return readHistory(messages).map(({ role, text, calls = [] }) => {
    if (role !== "assistant") return { type: role, text };
    const made = calls.map(({ name, arguments: json, result }) => ({
      type: "functionCall" as const,
      name,
      params: JSON.parse(json),
      result,
    }));
    return { type: "model", response: [text, ...made] };
  });
}
