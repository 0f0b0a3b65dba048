import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  Constrainer,
  EnumConstraint,
  Generator,
  type GeneratorOptions,
  LlamaModel,
} from "../../src/index.ts";
import { PassTimer } from "../../src/models/scheduler/pass-timer.ts";
import { LlamaInstructPrompter } from "../../src/prompters/layouts/llama-instruct-prompter.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { type ToyArchitecture, toyGguf } from "./toy-gguf.ts";
import { toyTokenizer } from "./toy-tokenizer.ts";

const FUNCTIONS = ["pay", "refund"].map((name) => ({
  name,
  description: "Moves money from one account to another. ".repeat(3),
  parameters: { properties: { to: { enum: ["ann", "bob"] } }, required: ["to"] },
}));

/** A variable, and a system message, both come before the functions. */
const FUNCTIONS_LATE = `{{ documents }}{% if messages[0].role == "system" %}{{ messages[0].content }}{% endif %}
{{ tools | tojson }}{% for message in messages if message.role != "system" %}<|im_start|>{{ message.role }}
{{ message.content }}{{ message.tool_calls | tojson if message.tool_calls }}<|im_end|>{% endfor %}<|im_start|>assistant`;

type Use = (generator: Generator, secret: string) => Promise<unknown>;

const options = { maxTokens: 40 };
const call: Use = (generator, secret) => generator.generate(secret, options);
const USES: Record<string, Use> = {
  "a call": call,
  "a name": (generator, secret) => generator.chooseFunction(secret),
  "a conversation": (generator, secret) =>
    generator.respond(
      (["system", "user", "assistant", "user"] as const).map((role) => ({ role, content: secret })),
      options,
    ),
  "calls that overlap": (generator, secret) => Promise.all([1, 2].map((n) => call(generator, secret + n))),
};

/** Each run loads the model anew, and gives the cost of its request and the files that it leaves. */
function runner(name: ToyArchitecture, settings: GeneratorOptions = {}, template?: string) {
  const path = join(
    temporaryFolder({ "toy.gguf": toyGguf(name, toyTokenizer(undefined, template)) }),
    "toy.gguf",
  );
  return async (use: Use, secret: string, prefixCache = temporaryFolder()) => {
    const model = await LlamaModel.load(path, { threads: 1, gpu: false, prefixCache });
    const result = await use(new Generator(FUNCTIONS, model, settings), secret);
    const cost = model.evaluatedTokens;
    await model.dispose();
    const files = readdirSync(prefixCache).map((file) => {
      const bytes = readFileSync(join(prefixCache, file));
      const tokens = Array.from({ length: bytes.readUInt32LE() }, (_, i) => bytes.readUInt32LE(4 + 4 * i));
      const text = Buffer.concat(tokens.flatMap((token) => model.vocabulary.bytes(token) ?? [])).toString();
      return { file, size: bytes.length, length: tokens.length, text };
    });
    return { result, cost, files };
  };
}

const SECRETS = ["1234 is my PIN. ".repeat(9), "9876 is no key. ".repeat(9)];

describe.each(["llama", "gemma3", "qwen35", "mamba2"] as const)("the disk cache of %s", (name) => {
  it.each(Object.keys(USES))("is the same whatever was said in %s", async (use) => {
    // Overlapping calls then start in one larger context, and each context leaves a file.
    const sharing = vi.spyOn(PassTimer.prototype, "sharingPays", "get").mockReturnValue(true);
    onTestFinished(() => sharing.mockRestore());
    const run = runner(name);
    const { files } = await run(USES[use], SECRETS[0]);
    expect(files).toEqual([expect.objectContaining({ text: expect.stringContaining("refund") })]);
    expect(files[0].text).not.toContain("1234");
    // A file's name has the hash of its state, whose last digits depend on which calls shared a pass.
    const file = use === "calls that overlap" ? expect.any(String) : files[0].file;
    expect((await run(USES[use], SECRETS[1])).files).toEqual([{ ...files[0], file }]);
  });

  it.each([undefined, new LlamaInstructPrompter()])(
    "spares a later run the functions (%#)",
    async (prompter) => {
      const run = runner(name, { prompter });
      const folder = temporaryFolder();
      const { files } = await run(call, SECRETS[0], folder);
      expect(files[0].text).toContain("refund");
      const [cold, warm] = [await run(call, "Pay Bob."), await run(call, "Pay Bob.", folder)];
      expect(warm.cost).toBeLessThan(cold.cost - 0.9 * files[0].length);
      expect(warm.result).toHaveProperty("argumentsJson", Object(cold.result).argumentsJson);
      expect(warm.files).toEqual(files);
    },
  );
});

it("keeps no functions that follow a system message or a template's variable", async () => {
  const run = runner("llama", {}, FUNCTIONS_LATE);
  expect((await run(call, SECRETS[0])).files).toHaveLength(1);
  expect((await run(USES["a conversation"], SECRETS[0])).files).toEqual([]);
  const withDocuments = runner("llama", { templateVariables: { documents: SECRETS[0] } }, FUNCTIONS_LATE);
  expect((await withDocuments(call, "Pay Bob.")).files).toEqual([]);
});

it("keeps nothing of a prompt that the caller wrote", async () => {
  const complete: Use = ({ model }, secret) =>
    new Constrainer(model).generate(secret, new EnumConstraint(["yes", "no"]));
  expect((await runner("llama")(complete, SECRETS[0])).files).toEqual([]);
});

it("deletes the conversations that a folder holds, of any model, and no other file", async () => {
  const name = `${"a".repeat(16)}-${"b".repeat(64)}.state`;
  const unfinished = `${name}.${crypto.randomUUID()}`;
  const folder = temporaryFolder({ [name]: "PIN", [unfinished]: "PIN", "notes.state": Buffer.alloc(4) });
  const { files } = await runner("llama")(async () => undefined, "", folder);
  expect(files.map(({ file }) => file)).toEqual(["notes.state"]);
});
