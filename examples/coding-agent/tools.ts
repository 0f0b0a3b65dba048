import { mkdir, readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { type ToolScope, tool } from "../../src/index.ts";
import { inside } from "./inside.ts";
import { runScript } from "./run-script.ts";

/** The host chooses the directory. It is in no schema, so the model cannot. */
type Project = ToolScope<{ readonly directory: string }>;

const path = z.string().max(200);

/** Acts on a path inside the project. Errors name paths as the model knows them, not as the host does. */
async function at<T>({ context }: Project, path: string, act: (real: string) => Promise<T>): Promise<T> {
  const root = await realpath(context.directory);
  try {
    return await act(await inside(root, path));
  } catch (cause) {
    throw new Error((cause as Error).message.replaceAll(root, "."), { cause });
  }
}

export const tools = [
  tool({
    name: "list_files",
    description: "List a folder",
    parameters: z.object({ path: path.default(".") }),
    effects: "reads",
    async run({ path }, project: Project) {
      const entries = await at(project, path, (folder) => readdir(folder, { withFileTypes: true }));
      return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).join("\n");
    },
  }),
  tool({
    name: "read_file",
    description: "Read a file",
    parameters: z.object({ path }),
    effects: "reads",
    run: ({ path }, project: Project) => at(project, path, (file) => readFile(file, "utf8")),
  }),
  tool({
    name: "write_file",
    description: "Write a file",
    parameters: z.object({ path, text: z.string() }),
    effects: "changes",
    run: ({ path, text }, project: Project) =>
      at(project, path, async (file) => {
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, text);
        return `Wrote ${path}.`;
      }),
  }),
  tool({
    name: "run_script",
    description: "Run a JavaScript file",
    parameters: z.object({ path }),
    effects: "changes",
    run: ({ path }, project: Project) =>
      at(project, path, (script) => runScript(project.context.directory, script, project.signal)),
  }),
];
