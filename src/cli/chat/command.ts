import { Command, InvalidArgumentError as InvalidFlagError, Option } from "commander";
import { coerceOption } from "../coerce-flag.ts";
import { addModelFlags, loadFromFlags } from "../model-flags.ts";
import { parseNumber } from "../number-flag.ts";
import { localeOption, nowOption } from "../reading-flags.ts";
import { type ChatFlags, DEFAULT_CONVERSATION, DEFAULT_MAX_STEPS, DEFAULT_START_TIMEOUT } from "./flags.ts";

const LONGEST_START_TIMEOUT = 3600;
const EXIT_GRACE_MS = 1000;

export function chatCommand(): Command {
  const command = new Command("chat")
    .description("talk to a model that can use the tools of MCP servers")
    .option("--mcp <file>", "the servers, in an mcp.json as other clients write it")
    .option("--store <file>", "a SQLite file that keeps the conversation (default: it is not kept)")
    .option("--conversation <name>", `which conversation of the store (default: "${DEFAULT_CONVERSATION}")`)
    .option("--system <text>", "a system message")
    .addOption(
      new Option("--ask <which>", "the tools that need approval")
        .choices(["changes", "all"])
        .default("changes"),
    )
    .option("--max-steps <count>", "the most replies to one message", parseNumber, DEFAULT_MAX_STEPS)
    .option(
      "--start-timeout <seconds>",
      "how long a server may take to start",
      parseSeconds,
      DEFAULT_START_TIMEOUT,
    )
    .optionsGroup("Decoding:")
    .option("--think", "let the model reason before each reply")
    .addOption(coerceOption())
    .addOption(nowOption())
    .addOption(localeOption())
    .option("--max-tokens <count>", "the most tokens in one reply (default: the context)", parseNumber)
    .option("--temperature <number>", "above 0, tokens are sampled (default: 0)", parseNumber)
    .option("--seed <integer>", "makes sampling repeatable", parseNumber);
  return addModelFlags(command).action(chat);
}

function parseSeconds(text: string): number {
  const seconds = parseNumber(text);
  if (seconds > 0 && seconds <= LONGEST_START_TIMEOUT) return seconds;
  throw new InvalidFlagError(`It must be above 0, and at most ${LONGEST_START_TIMEOUT}.`);
}

async function chat(flags: ChatFlags): Promise<void> {
  // Loaded here, so that other commands do not wait for it.
  const { runChat } = await import("./run-chat.ts");
  try {
    const status = await runChat(flags, process, () => loadFromFlags(flags));
    process.exitCode ??= status;
  } finally {
    // A process that a server started may outlive it and hold its pipes, which would keep this one alive.
    setTimeout(() => process.stdout.write("", () => process.exit()), EXIT_GRACE_MS).unref();
  }
}
