import { Command } from "commander";
import { readTextFile } from "../core/text-file.ts";
import type { Training } from "../models/model.ts";
import { type Inspected, type Inspection, inspect } from "../prompters/inspect.ts";
import { describeFormat } from "./format-name.ts";
import { addLoadFlags, loadFromFlags, type ModelFlags } from "./model-flags.ts";
import { print } from "./output.ts";
import { printable } from "./terminal-text.ts";

const ORIGINS: Readonly<Record<Inspection["origin"], string>> = {
  calls: "from the calls that the chat template writes",
  instructions: "from a marker in the chat template's instructions",
  vocabulary: "from a marker in the vocabulary",
  generic: "not found",
};

export function inspectCommand(): Command {
  const command = new Command("inspect")
    .description("show how a model is prompted, and how it writes calls")
    .argument("<model>", "a model as --model takes it, or a chat template in a .jinja file");
  return addLoadFlags(command).action(async (source: string, flags: Omit<ModelFlags, "model">) => {
    if (/\.(jinja2?|j2)$/i.test(source)) {
      print(report({ chatTemplate: { source: await readTextFile(source) } }));
      return;
    }
    const model = await loadFromFlags({ ...flags, model: source });
    try {
      print(report(model, model.contextSize, model.training));
    } finally {
      await model.dispose();
    }
  });
}

function report(model: Inspected, contextSize?: number, training?: Training): string {
  const inspection = inspect(model);
  const { format, origin, cause, thinking, prompt, calls, warnings } = inspection;
  const marks = `${JSON.stringify(thinking.open)} … ${JSON.stringify(thinking.close)}`;
  const facts = {
    Format: describeFormat(inspection),
    Found: cause ? `${ORIGINS[origin]}: the chat template ${cause}` : ORIGINS[origin],
    Calls: format.separator === undefined ? "one in a reply" : "several in a reply",
    Thinking: thinking.native
      ? `the model's own, ${marks}`
      : "none of its own; `think` asks for it in the prompt",
    "Context size": contextSize === undefined ? "not known from a template" : `${contextSize} tokens`,
    ...(training && { "Trained on": printable(training.functions.map(({ name }) => name).join(", ")) }),
  };
  return [
    ...Object.entries(facts).map(([label, fact]) => `${label}:`.padEnd(14) + fact),
    ...(cause ? [] : warnings).map((warning) => "Warning:".padEnd(14) + warning),
    `\nSample prompt:\n${prompt}`,
    `\nSample reply:\n${calls}`,
  ].join("\n");
}
