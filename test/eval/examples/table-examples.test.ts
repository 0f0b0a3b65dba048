import { join } from "node:path";
import { expect, it } from "vitest";
import { asFunction } from "../../../src/batch/bare-schema.ts";
import { runBatch } from "../../../src/batch/job/run-batch.ts";
import { localBackend } from "../../../src/batch/job/task.ts";
import { readExamples } from "../../../src/eval/examples/read-examples.ts";
import { scoreAnswer } from "../../../src/eval/score.ts";
import { scriptedModel } from "../../../src/testing/index.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { callsOf, FUNCTIONS, LIGHT, read, valuesOf } from "./support.ts";

const prompt = "{text}";

it.each(["out.csv", "out.tsv", "out.xlsx"])("reads back what batch wrote to %s", async (name) => {
  const address = { type: "object", properties: { city: { type: "string" }, zip: { type: "string" } } };
  const schema = {
    type: "object",
    properties: {
      status: { enum: ["open", "-"] },
      text: { type: "string" },
      confidence: { type: "number" },
      due: { type: ["string", "null"], format: "date" },
      urgent: { type: "boolean" },
      tags: { type: "array", items: { type: "string" } },
      address,
    },
    required: ["status", "text", "due"],
  };
  const values = [
    {
      status: "-",
      text: "=1+1",
      confidence: 1.234,
      due: "2026-03-03",
      urgent: true,
      tags: ["a"],
      address: { zip: "007" },
    },
    { status: "open", text: "", due: null },
  ];
  const folder = temporaryFolder({ "in.csv": "text,status\nfirst,old\n,old\nsecond,old\n" });
  const bare = asFunction(schema);
  const task = { functions: [bare.definition], options: { functionCall: "answer", coerce: true } };
  const model = scriptedModel(values.map((value) => ({ name: "answer", arguments: value })));
  const [input, out] = [join(folder, "in.csv"), join(folder, name)];
  await runBatch(
    { input, out, task, schema: bare, prompt, minConfidence: 0.5, model: undefined },
    localBackend(task, async () => model),
  );

  const notes: string[] = [];
  const examples = await readExamples(out, { schema, prompt, note: (text) => notes.push(text) });
  expect(valuesOf(examples)).toEqual(values);
  expect(examples.map(({ id, messages }) => [id, messages[0].content])).toEqual([
    ["row 2", "first"],
    ["row 4", "second"],
  ]);
  expect(notes).toContain('The field "status" is read from the column "status_2".');
  expect(notes.at(-1)).toMatch(/^1 row\(s\) with an error are left out/);
});

it("reads a function for each row, and takes a corrected failure", async () => {
  const table = [
    "prompt,function,room,level,text,confidence,error",
    "a,light,Hall ,5,,0.9,",
    "b,,,,,0.4,",
    "c,note,,,hi,,row 4: I cannot use it.",
    'd,note,,,h,0.2,"The budget ran out, so this answer may be cut short."',
  ];
  expect(callsOf(await read(table.join("\n")))).toEqual([
    'light{"room":"hall","level":5}',
    "",
    'note{"text":"hi"}',
  ]);
});

it("reads numbers as the table spells them, and refuses one with two meanings", async () => {
  const options = { schema: { type: "number" }, prompt };
  expect(valuesOf(await read("text;value\na;1,5\nb;1.234\n", options))).toEqual([
    { value: 1.5 },
    { value: 1234 },
  ]);
  await expect(read("text;value\na;1.234\n", options)).rejects.toThrow(/row 2: value is 1.234: write/);
});

it("names each bad row", async () => {
  const table = "text,room,level\na,garage,\nb,,\nc,hall,lots\nd,hall,1,2\n,hall,\ne,hall,\n";
  await expect(read(table, { schema: LIGHT.parameters, prompt })).rejects.toThrow(
    /5 bad.*row 2: .*room.*row 3: .*room.*row 4: .*level.*row 5: it has 4 cells.*row 6: /s,
  );
});

it.each([
  ["text,room\na,hall", {}, "needs --schema or --functions"],
  ["text,room\na,hall", { functions: [LIGHT] }, 'as in --prompt "{text}"'],
  ["text,place\na,hall", { functions: [LIGHT], prompt }, "No column holds the answer"],
  ["text,room,Room\na,hall,hall", { functions: [LIGHT], prompt }, "columns 2 and 3"],
  ["prompt,room\na,hall", { functions: FUNCTIONS }, 'A column "function"'],
  ["text,room\n", { functions: [LIGHT], prompt }, "holds no examples"],
])("refuses the table %j with %j", async (table, options, message) => {
  await expect(read(table, options)).rejects.toThrow(message);
});

it("scores null as an empty cell, and says which field has no column", async () => {
  const schema = { properties: { a: { type: "string" }, b: { type: ["string", "null"] } } };
  const notes: string[] = [];
  const [example] = await read("prompt,a\nx,y\n", { schema, note: (text) => notes.push(text) });
  const isRight = (argumentsJson: string) =>
    !scoreAnswer(example, { calls: [{ name: "answer", argumentsJson }] }).wrong;
  expect(['{"a":"y"}', '{"a":"y","b":null}', '{"a":"y","b":"z"}'].map(isRight)).toEqual([true, true, false]);
  expect(notes).toEqual(["These fields have no column, and so are empty in every row: b."]);
});

it("reads a date as a spreadsheet saved it, unless it has two meanings", async () => {
  const options = { schema: { type: "string", format: "date" } };
  const dates = valuesOf(await read("prompt,value\na,14.03.2026\nb,3/14/2026\n", options));
  expect(dates).toEqual([{ value: "2026-03-14" }, { value: "2026-03-14" }]);
  await expect(read("prompt,value\na,4/2/2026\n", options)).rejects.toThrow("write 2026-02-04 or 2026-04-02");
});
