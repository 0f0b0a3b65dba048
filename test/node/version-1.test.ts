// The fixture must open for ever. If this fails, mend the code: never write the file again.
import { expect, it, onTestFinished, vi } from "vitest";
import { SqliteStore } from "../../src/node/index.ts";
import { version1Copy } from "../support/version-1-copy.ts";
import { openDesk } from "./version-1.ts";

async function open(id: string) {
  const store = await SqliteStore.open(version1Copy());
  onTestFinished(() => store.close());
  const send = vi.fn((to: string) => `Sent to ${to}`);
  return { store, send, ...openDesk(store, id, send) };
}

it("holds every kind of event", async () => {
  const { store } = await open("ana");
  const logs = await Promise.all((await store.list("")).map((log) => store.read(log)));
  expect([...new Set(logs.flat().map(({ type }) => type))].sort().join(" ")).toBe(
    "answered asked branch changed claimed failed finished kept rated received running shown started turn waiting",
  );
});

it("opens whole", async () => {
  const { chat } = await open("ana");
  const turns = await chat.turns();
  expect(turns).toMatchObject([
    {
      status: "done",
      input: "Hello, I am Ána 🦜",
      output: "Heard user: Hello, I am Ána 🦜",
      rating: { stars: 5 },
    },
    { status: "done", input: "Mail everyone", output: expect.stringContaining("Too many") },
    { status: "done", input: "Mail Bo", output: "Heard tool: Sent to Bo" },
    { status: "waiting", input: "Ask Cy", pending: [{ tool: "mail", arguments: { to: "Cy" } }] },
  ]);
  expect(turns[0].changes).toMatchObject([
    { plugin: "polite", version: "2.1.0", hook: "turnStart", change: { sections: ["Be polite."] } },
  ]);
  expect(turns[3].tree().children).toMatchObject([
    { kind: "generation", name: "compaction" },
    { kind: "call", name: "trim", output: "Ask Cy" },
    { kind: "generation", name: "desk" },
    {
      kind: "tool",
      name: "clerk",
      children: [{ kind: "turn", children: [{ kind: "generation" }, { name: "mail" }] }],
    },
  ]);
  expect(await chat.entries("compaction", "summary")).toEqual(
    turns.slice(0, 2).map(({ id }) => ({ text: "Ana said hello.", through: id })),
  );
});

it("resumes an approval inside a delegate, reuses what was recorded, and goes on", async () => {
  const { chat, send, model } = await open("ana");
  const [request] = await chat.pending();
  expect(await chat.approve(request.id)).toMatchObject({
    status: "done",
    output: "Heard tool: Heard tool: Sent to Cy",
  });
  expect(send.mock.calls).toEqual([["Cy"]]);
  // Only the two answers are new.
  expect(model.prompts).toHaveLength(2);
  expect(model.prompts[1]).toMatch(/Ana said hello\..*user: Mail Bo.*Sent to Bo.*user: Ask Cy/s);
  expect((await chat.send("Bye")).output).toBe("Heard user: Bye");
});

it("asks before it repeats a tool that was running", async () => {
  const { chat, send } = await open("ben");
  expect(await chat.turns()).toMatchObject([{ status: "interrupted" }]);
  const [request] = (await chat.resume()).pending;
  expect(send).not.toHaveBeenCalled();
  expect((await chat.approve(request.id)).output).toBe("Heard tool: Sent to Di");
});
