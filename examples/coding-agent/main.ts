// Usage: main.ts DIRECTORY TASK. The agent may overwrite any file in the directory; see also run-script.ts.
import type { Plugin } from "../../src/index.ts";
import { model } from "../model.ts";
import { agent } from "./agent.ts";

const [directory, task] = process.argv.slice(2);
if (!directory || !task) throw new Error("Give a directory and a task.");

const progress: Plugin = {
  name: "progress",
  version: "1.0.0",
  toolResult: ({ tool, arguments: args, result }) =>
    console.log(`${tool.name} ${JSON.stringify(args)}\n${result}\n`),
};

console.log(await agent(task, { model, context: { directory }, plugins: [progress] }));
