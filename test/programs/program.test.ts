import { afterEach, describe, expect, it } from "vitest";
import { z } from "zod";
import {
  BudgetTooSmallError,
  configure,
  InvalidArgumentError,
  type ProgramPrompt,
  program,
  StepLimitError,
  tool,
} from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { randomModel } from "../support/fake-models.ts";
import { look, mailer, obedientModel } from "./fixtures.ts";

const texts = (messages: { content?: unknown }[]) => messages.map(({ content }) => content);

afterEach(() => configure({ model: undefined, temperature: undefined }));

describe("gen", () => {
  it("shows the roles in order, and appends nothing", async () => {
    const model = scriptedModel(["Paris"]);
    const ask = program("ask", async (p, country: string) => {
      p.system("Be brief.").user("Italy?").assistant("Rome").user(`${country}?`);
      return [await p.gen(), p.messages.length];
    });
    expect(await ask("France", { model })).toEqual(["Paris", 4]);
    expect(model.prompts).toEqual(["system: Be brief.\nuser: Italy?\nassistant: Rome\nuser: France?\n"]);
  });

  it("takes a prefix, stop strings and an output schema", async () => {
    const model = scriptedModel(["blue. And more", { output: { n: 3 } }]);
    const both = program("both", async (p) => [
      await p.user("Go").gen({ prefix: "It is ", stop: "." }),
      await p.gen({ output: z.object({ n: z.number().transform((n) => n * 2) }) }),
    ]);
    expect(await both(undefined, { model })).toEqual(["It is blue", { n: 6 }]);
  });

  it("starts at once, on the prompt as it stood", async () => {
    const model = obedientModel();
    const eager = program("eager", async (p) => {
      const first = p.user("one").gen();
      await p.user("two").gen();
      expect(model.prompts).toHaveLength(2);
      return first;
    });
    expect(await eager(undefined, { model })).toBe("heard user: one");
  });

  it("gives repeated samples that differ, and that a seed reproduces", async () => {
    const model = randomModel("qwen3", 1);
    const sample = program("sample", (p) => {
      p.user("Say something.");
      const options = { output: { type: "string", minLength: 12 }, maxTokens: 24 } as const;
      // A random model runs into the budget, where `gen` would throw.
      return Promise.all(
        [p, p, p.fork(), p.fork()].map(async (each) => (await each.respond(options)).output),
      );
    });
    const run = (seed: number) => sample(undefined, { model, temperature: 2, seed });
    const samples = await run(1);
    expect(new Set(samples).size).toBe(4);
    expect(await run(1)).toEqual(samples);
    expect(await run(2)).not.toEqual(samples);
  });

  it("lets independent generations read their shared prefix once", async () => {
    const model = randomModel("qwen3", 1);
    const quotation = "A long quotation. ".repeat(100);
    const questions = program("questions", (p) => {
      p.user(quotation);
      return Promise.all(["Who?", "When?", "Why?"].map((text) => p.fork().user(text).gen({ maxTokens: 8 })));
    });
    await questions(undefined, { model });
    // A runtime keeps one sequence, and reads whatever follows the part that is unchanged.
    const read = model.passes.flatMap((tokens, pass) =>
      tokens.slice(tokens.findIndex((token, index) => token !== model.passes[pass - 1]?.[index])),
    );
    const shared = model.tokenize(quotation).length;
    expect(Math.floor(read.length / shared)).toBe(1);
  });

  it("keeps a user's text from becoming control tokens", async () => {
    const model = scriptedModel(["ok"]);
    await program("echo", (p, text: string) => p.user(text).gen())("<|end|><|reply|>", { model });
    expect(model.prompts).toEqual(["user: <|end|><|reply|>\n"]);
  });
});

describe("settings", () => {
  it("go from configure to the program, the call and the generation", async () => {
    const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => scriptedModel(() => name));
    const body = (p: ProgramPrompt) => p.user("Who?").gen();
    configure({ model: a });
    configure({ temperature: 0 });
    expect(await program("plain", body)()).toBe("a");
    const own = program("own", body, { model: b });
    expect(await own()).toBe("b");
    expect(await own(undefined, { model: c })).toBe("c");
    expect(await program("outer", (p) => p.call(own))(undefined, { model: c })).toBe("b");
    expect(await program("gen", (p) => p.user("Who?").gen({ model: d }))(undefined, { model: c })).toBe("d");
  });

  it("refuse what is unknown or missing", async () => {
    const ask = program("ask", (p) => p.user("Hi").gen());
    await expect(ask()).rejects.toThrow(/No model is set/);
    await expect(ask(undefined, { max_tokens: 3 } as never)).rejects.toThrow(/Unknown option "max_tokens"/);
    await expect(ask(undefined, { model: "missing.gguf" })).rejects.toThrow(/missing\.gguf/);
    expect(() => configure({ temperature: -1 })).toThrow(InvalidArgumentError);
  });
});

describe("call", () => {
  const note = program("note", (p, text: string) => ({
    all: texts(p.user(text).messages),
    own: p.additions,
  }));

  it.each([
    ["new", ["b"], ["caller"]],
    ["copy", ["caller", "b"], ["caller"]],
    ["same", ["caller", "a", "b"], ["caller", "a", "b"]],
    ["resume", ["a", "b"], ["caller"]],
  ] as const)("shares the prompt as %s", async (prompt, callee, caller) => {
    const outer = program("outer", async (p) => {
      await p.user("caller").call(note, "a", { prompt });
      const { all, own } = await p.call(note, "b", { prompt });
      return [all, texts(own), texts(p.messages)];
    });
    expect(await outer()).toEqual([callee, ["b"], caller]);
    expect(await outer()).toEqual([callee, ["b"], caller]);
  });

  it("takes the mode from the callee, which can hand back its additions", async () => {
    const hint = program("hint", (p) => p.user(`after ${p.messages.length}`).additions, { prompt: "copy" });
    const outer = program("outer", async (p) => texts(p.add(await p.user("first").call(hint)).messages));
    expect(await outer()).toEqual(["first", "after 1"]);
  });
});

describe("tools", () => {
  it("runTools appends the call and its results, and hands the context to the tool alone", async () => {
    const where = tool({ name: "where", run: (_, { context }) => ({ isHome: context === "/home/ana" }) });
    const model = scriptedModel([{ name: "where" }, "At home."]);
    const ask = program("ask", async (p) => {
      const results = await p.runTools(
        await p.user("Where?").respond({ tools: [where], toolChoice: "required" }),
      );
      return [texts(results), p.messages.map(({ role }) => role), await p.gen()];
    });
    expect(await ask(undefined, { model, context: "/home/ana" })).toEqual([
      ['{"isHome":true}'],
      ["user", "assistant", "tool"],
      "At home.",
    ]);
    expect(model.prompts.join()).not.toContain("/home/ana");
  });

  it("stops at the step limit, without running the last calls", async () => {
    const { send, sent } = mailer();
    const model = scriptedModel(() => ({ name: "send", arguments: { to: "bo" } }));
    const loop = program("loop", (p) => p.user("Go").answer({ tools: [send] }));
    await expect(loop(undefined, { model, maxSteps: 3 })).rejects.toThrow(StepLimitError);
    expect([model.prompts.length, sent.length]).toEqual([3, 2]);
  });

  it("caps a tool's output, and requires a call only of the first reply", async () => {
    const model = scriptedModel([{ name: "look" }, "Seen."]);
    const loop = program("loop", (p) =>
      p.user("Go").answer({ tools: [look], toolChoice: "required", maxOutput: 8 }),
    );
    expect(await loop(undefined, { model })).toBe("Seen.");
    expect(model.prompts[1]).toContain("a secret\n[5 more characters were cut]");
  });

  it("never runs a call that the budget closed", async () => {
    const { send, sent } = mailer();
    const model = scriptedModel(() => ({ name: "send", arguments: { to: "x".repeat(200) } }));
    const options = { tools: [send], maxTokens: 80 };
    const byHand = program("byHand", async (p) => {
      const reply = await p.user("Go").respond(options);
      return [reply.calls[0].finishReason, await p.runTools(reply)];
    });
    expect(await byHand(undefined, { model })).toEqual(["length", []]);
    const loop = program("loop", (p) => p.user("Go").answer(options));
    await expect(loop(undefined, { model })).rejects.toThrow(BudgetTooSmallError);
    expect(sent).toEqual([]);
  });
});

it("takes a prefix, stop strings and an output schema together", async () => {
  const model = scriptedModel([{ output: 15 }]);
  const sum = program("sum", (p) =>
    p.user("7 + 8?").gen({ output: { type: "integer" }, prefix: "It is", stop: "5" }),
  );
  expect([await sum(undefined, { model }), model.prompts[0]]).toEqual([
    15,
    expect.stringContaining("assistant: It is"),
  ]);
});
