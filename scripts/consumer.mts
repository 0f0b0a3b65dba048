/** A user's program, which check-package.ts compiles and runs against the packed library. */
import { ai, conversation, Generator, type Model, type TextPrompter, tool, Vocabulary } from "surecall";
import { surecall } from "surecall/ai-sdk";
import { mcpTools } from "surecall/mcp";
import { SqliteStore } from "surecall/node";
import { createFetch } from "surecall/openai";
import { scriptedModel } from "surecall/testing";

const bytes = Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte));

const model: Model = {
  vocabulary: new Vocabulary([...bytes, null], { endTokens: [256] }),
  contextSize: 1024,
  tokenize: (text) => [...new TextEncoder().encode(text)],
  async predict(_tokens, { count, allowed }) {
    const isAllowed = (token: number) => !allowed || allowed[token >>> 5] & (1 << (token & 31));
    const tokens = [256, ...bytes.keys()].filter(isAllowed).slice(0, count);
    return { tokens, logits: tokens.map(() => 0) };
  },
};

const prompter: TextPrompter = { prompt: (input, _functions, name) => `${input}\n${name ?? ""}` };

// These are exported so that the compiler must be able to name their types.
export const generator = new Generator(
  [{ name: "dim", parameters: { type: "object", properties: { level: { const: 3 } }, required: ["level"] } }],
  model,
  { prompter },
);
export const { unenforced } = generator;
export const call = await generator.generate("Dim the light");
export const reply = await generator.respond("Hello", { output: { type: "boolean" } });
export const stream = generator.stream("Hello");

const level: 3 = call.arguments.level;
if (level !== 3) throw new Error(`Unexpected call: ${call.argumentsJson}`);

export const dim = tool({ name: "dim", run: () => "Dimmed" });
export const assistant = ai({ tools: [dim], model: scriptedModel([{ name: "dim" }, "Done"]) });
export const remote = await mcpTools({ listTools: async () => ({ tools: [] }), callTool: async () => ({}) });
export const store = await SqliteStore.open("log.db");
export const turn = await conversation(assistant, "ana", { store }).send("Dim the light");
await store.close();
if (turn.output !== "Done") throw new Error(`Unexpected turn: ${JSON.stringify(turn)}`);

export const languageModel = surecall(model);
export const localFetch = createFetch(model);
if (!(await localFetch("http://local/v1/models")).ok) throw new Error("The OpenAI routes do not answer");
