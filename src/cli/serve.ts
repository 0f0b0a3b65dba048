import { Command, Option } from "commander";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions } from "../core/option-rules.ts";
import { generatorOptions } from "../jobs/generator-settings.ts";
import type { Model } from "../models/model.ts";
import { DEFAULT_HOST, SERVER_RULES, type ServerOptions, startServer } from "../server/http-server.ts";
import { DEFAULT_MAX_BODY_BYTES, DEFAULT_MAX_QUEUE } from "../server/options.ts";
import { formatRecord } from "../server/request-meter.ts";
import { firstSignal } from "./interruption.ts";
import { addModelFlags, loadFromFlags, type ModelFlags, modelsOption } from "./model-flags.ts";
import { parseNumber } from "./number-flag.ts";
import { localeOption, nowOption } from "./reading-flags.ts";
import { withServedModels } from "./served-models.ts";
import { note } from "./terminal-text.ts";

type ServeFlags = Omit<ModelFlags, "model"> &
  Omit<ServerOptions, "prompter"> & { readonly model: readonly string[]; readonly quiet?: boolean };

const DEFAULT_PORT = 8080;

export function serveCommand(): Command {
  const command = new Command("serve")
    .description("serve OpenAI's chat completions and Responses APIs, and Anthropic's Messages API")
    .option("-p, --port <number>", "0 takes a free one", parseNumber, DEFAULT_PORT)
    .option("--host <address>", "the address to bind", DEFAULT_HOST)
    .addOption(new Option("--api-key <key>", "the key to require").env("SURECALL_API_KEY"))
    .option("--cors <origins...>", "the web origins that may call, or * (default: none)")
    .option("--allow-host <names...>", "names to answer to on loopback, besides localhost")
    .option("--stream-calls", "send calls and structured answers as they are written")
    .option("--coerce", "give the closest valid value in place of a problem, unless a request says otherwise")
    .addOption(nowOption())
    .addOption(localeOption())
    .option("-q, --quiet", "print no line for each request")
    .optionsGroup("Limits:")
    .option(
      "--max-tokens <count>",
      "the budget of a request that sets none (default: the context)",
      parseNumber,
    )
    .option("--max-body-bytes <count>", "a larger body gets a 413", parseNumber, DEFAULT_MAX_BODY_BYTES)
    .option("--max-queue <count>", "requests at once; one more gets a 429", parseNumber, DEFAULT_MAX_QUEUE);
  const models = modelsOption("give several for requests to choose from, and NAME=SOURCE to name one");
  return addModelFlags(command, models).action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  const { port, host, apiKey, cors, allowHost, maxTokens, maxBodyBytes, maxQueue } = flags;
  const options = { port, host, apiKey, cors, allowHost, maxTokens, maxBodyBytes, maxQueue };
  // Checked first, since loading may mean a download.
  checkOptions(options, SERVER_RULES);
  const sources = flags.model;
  if (flags.lora !== undefined && sources.length > 1) {
    throw new InvalidArgumentError("--lora is for one model, but --model is given several times.");
  }

  const load = (model: string): Promise<Model> => loadFromFlags({ ...flags, model }, 1 / sources.length);
  await withServedModels(sources, load, async (models) => {
    const server = await startServer(models, {
      ...options,
      ...generatorOptions(flags),
      streamCalls: flags.streamCalls,
      coerce: flags.coerce,
      now: flags.now,
      locale: flags.locale,
      onRequest: flags.quiet ? undefined : (record) => console.error(formatRecord(record)),
    });
    const signalled = firstSignal();
    if (!server.isLoopback && apiKey === undefined) {
      console.error("warning: Anyone who can reach this address can use the model. Set --api-key.");
    }
    if (sources.length > 1) note(`Models: ${Object.keys(models).join(", ")}`);
    console.log(`Listening on ${server.url}`);
    await signalled;
    await server.close();
  });
}
