import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { scriptedModel } from "../../../src/testing/index.ts";
import { lastMessage, obedientModel } from "../../programs/fixtures.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { until } from "../../support/until.ts";
import { mcpFile, piped, serveDesk, serveTools, startChat } from "./fixtures.ts";

it("answers line by line with the history, and prints only the answers to stdout", async () => {
  const model = obedientModel();
  const { mcp } = await serveDesk();
  const input = "\ufeffHello\r\n\r\nlook {}\n/etc/hosts?";
  const { status, stdout, stderr } = await piped(input, { mcp, model, system: "Be brief." });
  expect([status, stdout]).toEqual([0, "heard user: Hello\nheard tool: a view\nheard user: /etc/hosts?\n"]);
  expect(stderr).toContain("→ look {}\n  a view\n");
  expect(model.prompts.at(-1)).toMatch(/Be brief\..*user: Hello.*tool: a view/s);
});

it("denies what needs approval, and never takes a line for the answer", async () => {
  const { mcp, calls } = await serveDesk();
  const { stdout } = await piped('send {"to": "Bo"}; send {"to": "Cy"}\ny\n', { mcp });
  expect(stdout).toMatch(/^heard tool: Error: .*denied.*pipe\.\nheard user: y\n$/);
  await piped("look {}\n", { mcp, ask: "all" });
  expect(calls).toEqual([]);
});

it("lists the tools, and knows its commands", async () => {
  const { mcp } = await serveDesk();
  const { status, stdout, stderr } = await piped("/tools\n/tool\n/resume\n/exit\nHello\n", { mcp });
  expect(stdout).toBe("desk\n  look  runs  Looks around.\n  send  asks\n  wait  runs\n");
  expect(stderr).toContain(
    "error: There is no command /tool. /help lists them.\nThere is nothing to resume.",
  );
  expect(status).toBe(1);
});

it("keeps each conversation of a store across restarts", async () => {
  const store = join(temporaryFolder(), "chat.db");
  const model = obedientModel();
  await piped("First\n", { store, conversation: "desk" });
  await piped("Other\n", { store });
  const { stderr } = await piped("Second\n", { store, conversation: "desk", model });
  expect(stderr).toBe('Conversation "desk" has 1 turn.\n');
  expect(model.prompts[0].match(/^user: .*/gm)).toEqual(["user: First", "user: Second"]);
});

it.each([
  [{ conversation: "desk" }, "--conversation needs --store"],
  [{ maxSteps: 0 }, "maxSteps must be"],
  [{ mcp: "no-such.json" }, "Cannot read no-such.json"],
])("refuses the flags %j", async (flags, message) => {
  await expect(piped("", flags)).rejects.toThrow(message);
});

it("stops a reply at SIGINT and goes on, and ends at SIGTERM", async () => {
  const { mcp, calls, cancelled } = await serveDesk();
  const chat = startChat({ mcp });
  chat.host.stdin.write("wait {}\nHello\n");
  await until(() => calls.length > 0);
  chat.host.emit("SIGINT");
  await chat.after("Stopped.");
  await chat.after("heard user: Hello");
  await until(() => cancelled.length > 0);
  chat.host.emit("SIGTERM");
  expect(await chat.end("Never\n")).toMatchObject({ status: 143, stdout: "heard user: Hello\n" });
  expect(chat.host.eventNames()).toEqual([]);
});

it("goes on after a line that is too long for the context", async () => {
  const model = scriptedModel(() => "Fine.", { contextSize: 500 });
  const { status, stdout, stderr } = await piped(`${"word ".repeat(200)}\nHello\n`, { model });
  expect([status, stdout]).toEqual([1, "Fine.\n"]);
  expect(stderr).toMatch(/^error: .*context.*\n$/);
});

it("says when a reply was cut", async () => {
  const { stdout, stderr } = await piped("Hello\n", { maxTokens: 5 });
  expect([stdout, stderr]).toEqual(["heard\n", "warning: The reply ran out of tokens.\n"]);
});

it("ends a tool loop with an answer", async () => {
  const { mcp, calls } = await serveDesk();
  const model = scriptedModel((prompt) =>
    prompt.includes("Looks") ? { name: "look", arguments: {} } : "Enough.",
  );
  const { status, stdout, stderr } = await piped("Go\nAgain\n", { mcp, model, maxSteps: 3 });
  expect([status, stdout, calls.length]).toEqual([0, "Enough.\nEnough.\n", 4]);
  expect(stderr).toContain("Reached --max-steps (3)");
});

it("compacts only when the context needs it, and says so", async () => {
  const lines = `${"word ".repeat(30)}\n`.repeat(10);
  const reply = (prompt: string) => (lastMessage(prompt).startsWith("user: word") ? "Fine." : "A summary.");
  expect((await piped(lines, { model: scriptedModel(reply) })).stderr).toBe("");
  const { status, stdout, stderr } = await piped(lines, {
    model: scriptedModel(reply, { contextSize: 1500 }),
  });
  expect([status, stdout]).toEqual([0, "Fine.\n".repeat(10)]);
  expect(stderr).toMatch(/Writing a summary…\nSummarized \d earlier turns/);
});

it("shortlists only when the context needs it, and says so", async () => {
  const about = (length: number) => ({ reads: true, description: "x".repeat(length), run: () => "done" });
  const tools = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`tool${index}`, about(300)]));
  const { url, calls } = await serveTools({ ...tools, huge: about(3000), archive: about(300) });
  const mcp = mcpFile({ many: { url } });
  expect((await piped("archive {}\n", { mcp })).stderr).not.toMatch(/shortlist|Offered/);

  const model = scriptedModel([{ name: "archive", arguments: {} }, "Done."], { contextSize: 3000 });
  const { status, stderr } = await piped("Please archive it\n", { mcp, model });
  expect([status, calls]).toEqual([0, ["archive", "archive"]]);
  expect(stderr).toContain('warning: Tool "huge" is not offered');
  expect(stderr).toMatch(/shortlist of [2-7] tools/);
  expect(stderr.match(/Offered \d of 13 tools: .*archive/g)).toHaveLength(1);
});

it("lets no text of a model or a server send a control code", async () => {
  const codes = ["\x1b[2J", "\x1b]52;c;aGk=\x07", "\x9b1A", "\r", "\b", "\0", "\x7f", "\u202e", "\n", "é"];
  let text = codes.join("");
  const { url } = await serveTools({ look: { reads: true, description: text, run: () => text } });
  const mcp = mcpFile({
    [text]: { url, [text]: 1 },
    [`broken${text}`]: { command: "no-such-command\x1b[2J" },
  });
  const property = fc.asyncProperty(fc.shuffledSubarray(codes, { minLength: 6 }), async (parts) => {
    text = `a${parts.join("")}z`;
    const model = scriptedModel([
      { reasoning: text, text, calls: [{ name: "look", arguments: { to: text } }] },
      { reasoning: text, text },
    ]);
    const { stdout, stderr } = await piped("/tools\nGo\n", { mcp, model, think: true });
    expect(stderr).toContain("→ look");
    expect(stdout).toMatch(/\\u00..[^z]*z\n$/);
    expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Control}\p{Bidi_Control}]/u);
  });
  await fc.assert(property, { seed: 18, numRuns: 2 });
});

it("escapes what a template's warning quotes", async () => {
  const { url } = await serveTools({ look: { reads: true, run: () => "" } });
  const scripted = scriptedModel(["Hello."]);
  const refusal = `{% if tools and "Go" in messages[-1].content %}{{ raise_exception(messages[-1].content) }}{% endif %}`;
  const chatTemplate = { source: refusal + scripted.chatTemplate?.source };
  const model = Object.assign(scripted, { chatTemplate });
  const { stderr } = await piped("Go \x1b[2J\n", { mcp: mcpFile({ desk: { url } }), model });
  expect(stderr).toMatch(/^warning: Functions or calls are written as plain text.*Go \\u001b/m);
});

it("tells of a forbidden value once, and takes the answer after a restart", async () => {
  const parameters = { type: "object", properties: { euros: { type: "integer", maximum: 500 } } };
  const { url, calls } = await serveTools({ pay: { reads: true, parameters, run: () => "paid" } });
  const model = obedientModel();
  const setup = { model, mcp: mcpFile({ bank: { url } }), store: join(temporaryFolder(), "chat.db") };
  const first = await piped('pay {"euros": 1200}\n', setup);
  expect([first.status, first.stdout, calls]).toEqual([
    1,
    'I cannot use 1200 for "euros": it must be at most 500.\n',
    [],
  ]);
  expect(first.stderr).not.toContain("1200");

  const second = await piped('pay {"euros": 400}\n', setup);
  expect([second.status, second.stdout]).toEqual([0, "heard tool: paid\n"]);
  expect(second.stderr).not.toContain("/resume");
  expect(model.prompts[1]).toMatch(/user: pay .*1200.*assistant: I cannot use 1200.*user: pay .*400/s);

  const { stderr } = await piped('pay {"euros": 1200}\n', { mcp: setup.mcp, coerce: true });
  expect(stderr).toMatch(/warning: .* \/euros\.\n→ pay .*500\b/);
});

it("ends with status 1 after an answer that was cut", async () => {
  const { status, stderr } = await piped("Hello there, and good morning\n", { maxTokens: 3 });
  expect([status, stderr]).toEqual([1, expect.stringContaining("The reply ran out of tokens.")]);
});
