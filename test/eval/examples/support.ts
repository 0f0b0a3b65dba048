import { join } from "node:path";
import type { Example } from "../../../src/eval/examples/example.ts";
import { type ReadExamplesOptions, readExamples } from "../../../src/eval/examples/read-examples.ts";
import { jsonLines } from "../../support/batch-runs.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";

export const LIGHT = {
  name: "light",
  parameters: {
    type: "object",
    properties: { room: { enum: ["hall", "kitchen"] }, level: { type: "integer", maximum: 100 } },
    required: ["room"],
  },
};
export const NOTE = {
  name: "note",
  parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};
export const FUNCTIONS = [LIGHT, NOTE];

export const light = (room: string, level?: number) => ({ name: "light", arguments: { room, level } });

/** The file has no extension, so only its content tells the format. */
export function read(
  content: string | readonly unknown[],
  options: ReadExamplesOptions = { functions: FUNCTIONS },
) {
  const folder = temporaryFolder({ examples: typeof content === "string" ? content : jsonLines(content) });
  return readExamples(join(folder, "examples"), options);
}

export const callsOf = (examples: readonly Example[]) =>
  examples.map(({ calls }) => calls.map(({ name, argumentsJson }) => name + argumentsJson).join(" "));

export const valuesOf = (examples: readonly Example[]) =>
  examples.map(({ calls }) => JSON.parse(calls[0].argumentsJson));
