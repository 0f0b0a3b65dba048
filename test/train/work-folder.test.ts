import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkOut, OUTPUTS, WorkFolder } from "../../src/train/work-folder.ts";
import { runCommand } from "../support/run-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const JOB = { input: "1", functions: "2", options: "3" };
const MODEL = {
  "desk/surecall.json": JSON.stringify({
    format: 1,
    weights: "w.gguf",
    adapter: "a.gguf",
    base: "b",
    functions: [],
  }),
  "desk/w.gguf": "old",
  "desk/a.gguf": "old",
};

describe("the work folder", () => {
  async function leaveOff(out: string): Promise<void> {
    const folder = await WorkFolder.open(out, JOB);
    await folder.keep("plan.json", async () => "first");
    writeFileSync(join(folder.path, "checkpoint.pt"), "");
    await folder.close();
  }

  it.each([
    ["the same job", JOB, "first"],
    ["another job", { ...JOB, input: "other" }, "second"],
  ])("is taken over by %s with the right plan", async (_, job, plan) => {
    const out = join(temporaryFolder(), "desk");
    await leaveOff(out);
    const folder = await WorkFolder.open(out, job);
    expect(await folder.keep("plan.json", async () => "second")).toBe(plan);
    expect(existsSync(join(folder.path, "checkpoint.pt"))).toBe(plan === "first");
    expect(existsSync(out)).toBe(false);
    await folder.close();
  });

  it("keeps a second run out", async () => {
    const out = join(temporaryFolder(), "desk");
    const first = await WorkFolder.open(out, JOB);
    await expect(WorkFolder.open(out, { ...JOB, input: "other" })).rejects.toThrow("Another run");
    await first.close();
  });

  it("replaces a model whole, and leaves nothing beside it", async () => {
    const root = temporaryFolder(MODEL);
    const folder = await WorkFolder.open(join(root, "desk"), JOB);
    mkdirSync(join(folder.path, OUTPUTS.final));
    writeFileSync(join(folder.path, OUTPUTS.final, "w.gguf"), "new");
    await folder.publish(true);
    await folder.close();
    expect(readdirSync(root, { recursive: true })).toEqual(["desk", join("desk", "w.gguf")]);
    expect(readFileSync(join(root, "desk/w.gguf"), "utf8")).toBe("new");
  });

  it.each([
    [MODEL, false, "Give --overwrite"],
    [{ ...MODEL, "desk/examples.jsonl": "mine" }, true, /would delete desk.examples\.jsonl/],
    [{ "desk/notes.txt": "mine" }, true, "is no trained model"],
    [{ desk: "a file" }, true, "is no trained model"],
  ])("deletes nothing of the user's: %#", async (files, overwrite, message) => {
    await expect(checkOut(join(temporaryFolder(files), "desk"), overwrite)).rejects.toThrow(message);
  });
});

describe("surecall train", () => {
  const train = (lines: object[], ...flags: string[]) => {
    const root = temporaryFolder({
      "examples.jsonl": lines.map((line) => JSON.stringify(line)).join("\n"),
      "functions.json": JSON.stringify([
        { name: "wait", parameters: { properties: { minutes: { type: "integer" } } } },
      ]),
    });
    const files = [
      join(root, "examples.jsonl"),
      "-f",
      join(root, "functions.json"),
      "-o",
      join(root, "desk"),
    ];
    return runCommand("train", ...files, "-m", join(root, "none.gguf"), ...flags);
  };
  const waiting = (minutes: unknown) => ({
    input: `Wait ${minutes}`,
    calls: [{ name: "wait", arguments: { minutes } }],
  });

  it("names each bad row before it needs a model or Python", async () => {
    const { code, stderr } = await train([waiting(1), waiting("x"), waiting(2), waiting(0.5)]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/line 2, line 4: .*minutes must be integer/);
  });

  it("refuses to train a trained model", async () => {
    const root = temporaryFolder(MODEL);
    const { code, stderr } = await runCommand(
      "train",
      "none.jsonl",
      "-m",
      join(root, "desk"),
      "-o",
      join(root, "new"),
    );
    expect([code, stderr]).toEqual([1, expect.stringContaining("is trained already")]);
  });

  it("warns of too few examples, and of a Python that is not there", async () => {
    const { code, stderr } = await train([waiting(1)], "--python", "no-such-python");
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /warning: .*fewer than 5 .*wait \(1\).*\nerror: Cannot start --python no-such-python/,
    );
  });
});
