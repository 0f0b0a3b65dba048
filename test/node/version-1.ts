// The programs that wrote fixtures/version-1.db. Resuming finds recorded steps by what was asked, so
// their prompts and schemas are as frozen as the file is.
import {
  approval,
  compaction,
  conversation,
  delegate,
  type Plugin,
  program,
  type Store,
  tool,
} from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

export const FIXTURE = new URL("fixtures/version-1.db", import.meta.url);

const parameters = { type: "object", properties: { to: { type: "string" } }, required: ["to"] } as const;
const polite: Plugin = { name: "polite", version: "2.1.0", turnStart: () => ({ sections: ["Be polite."] }) };

export function openDesk(store: Store, id: string, send: (to: string) => unknown) {
  const model = scriptedModel((prompt) => {
    const last = String(prompt.trim().split("\n").at(-1));
    const [, verb, to] = /^user: (Ask|Mail) (.*)/.exec(last) ?? [];
    if (prompt.includes("Summarize")) return "Ana said hello.";
    return verb ? { name: verb === "Ask" ? "clerk" : "mail", arguments: { to } } : `Heard ${last}`;
  });
  const mail = tool({ name: "mail", parameters, effects: "changes", run: ({ to }) => send(to) });
  const clerk = program("clerk", (p, { to }) => p.user(`Mail ${to}`).answer({ tools: [mail] }), {
    input: parameters,
  });
  const trim = program("trim", (_, text: string) => text.trim());
  const desk = program("desk", async (p, text: string) => {
    if (text === "Fail") throw new Error("The desk is closed.");
    return p.user(await p.call(trim, text)).answer({ tools: [mail, delegate(clerk)] });
  });
  const plugins = [polite, approval("changes"), compaction({ keep: 1, every: 1 })];
  return { model, chat: conversation(desk, id, { store, model, plugins }) };
}
