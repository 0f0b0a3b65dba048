import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { StateFiles } from "../../src/models/llama/state-files.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const state = (token: number) => ({ tokens: [token, 2, 3], data: Buffer.alloc(1000, token) });

it("gives a state back only to the model that saved it, and to a context that holds it", async () => {
  const folder = join(temporaryFolder(), "new");
  await new StateFiles(folder, "a").save(state(1));
  const [file] = await new StateFiles(folder, "a").list(3);
  expect({ tokens: file.tokens, data: await file.read() }).toEqual(state(1));
  expect(await new StateFiles(folder, "b").list(3)).toEqual([]);
  expect(await new StateFiles(folder, "a").list(2)).toEqual([]);
});

it.skipIf(process.platform === "win32")("keeps prompts from other users", async () => {
  const folder = temporaryFolder();
  await new StateFiles(folder, "a").save(state(1));
  expect(statSync(join(folder, readdirSync(folder)[0])).mode & 0o077).toBe(0);
});

it.each([
  ["a changed token", (bytes: Buffer) => bytes.fill(9, 4, 5)],
  ["changed data", (bytes: Buffer) => bytes.fill(9, 500, 501)],
  ["half its length", (bytes: Buffer) => bytes.subarray(0, 500)],
  ["nothing", () => ""],
])("deletes a file with %s", async (_, damage) => {
  const folder = temporaryFolder();
  const files = new StateFiles(folder, "a");
  await files.save(state(1));
  const path = join(folder, readdirSync(folder)[0]);
  writeFileSync(path, damage(readFileSync(path)));
  const [file] = await files.list(10);
  expect(await file.read()).toBeUndefined();
  expect(readdirSync(folder)).toEqual([]);
});

it("evicts the least recently used of any model's states, and no other file", async () => {
  const folder = temporaryFolder({ "notes.prefix": "x".repeat(5000) });
  const [a, b] = ["a", "b"].map((identity) => new StateFiles(folder, identity, 2500));
  await a.save(state(1));
  await b.save(state(2));
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), 1, 1);
  await (await a.list(3))[0].read();
  await a.save(state(3));
  expect((await a.list(3)).map(({ tokens }) => tokens[0]).sort()).toEqual([1, 3]);
  expect(await b.list(3)).toEqual([]);
  expect(readdirSync(folder)).toContain("notes.prefix");
});
