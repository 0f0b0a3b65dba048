// The chat is a user of the library like any other: it imports only the package's entries.

import {
  ai,
  approval,
  ChatTemplatePrompter,
  compaction,
  conversation,
  InvalidArgumentError,
  MemoryStore,
  type Model,
  type TextPrompter,
} from "../../index.ts";
import { readMcpConfig, SqliteStore } from "../../node/index.ts";
import { prompterFromFlags } from "../model-flags.ts";
import { counted } from "../terminal-text.ts";
import { Display } from "./display.ts";
import { fitTools } from "./fit-tools.ts";
import { type ChatFlags, DEFAULT_CONVERSATION } from "./flags.ts";
import type { Host } from "./host.ts";
import { answerAtLastStep } from "./last-step.ts";
import { runSession } from "./run-session.ts";
import type { Server } from "./server.ts";
import type { Offer } from "./session.ts";
import { Toolbox } from "./toolbox.ts";

/** Opens the store, the servers and the model, holds the chat, and closes them. Gives the exit status. */
export async function runChat(
  flags: ChatFlags,
  host: Host,
  loadModel: () => Promise<Model>,
): Promise<number> {
  const { system, think, ask, maxSteps, maxTokens, temperature, seed, coerce, keyOrder, shortlist } = flags;
  const { now, locale } = flags;
  const settings = { maxSteps, maxTokens, temperature, seed, coerce, keyOrder, shortlist, now, locale };
  const options = { ...settings, name: "chat", description: system, thinkThrough: think };
  const id = flags.conversation ?? DEFAULT_CONVERSATION;
  // All that can be checked comes before the model, since loading it may mean a download.
  conversation(ai(options), id);
  if (flags.conversation !== undefined && flags.store === undefined) {
    throw new InvalidArgumentError("--conversation needs --store, the file that keeps it.");
  }

  const display = new Display(host.stdout, host.stderr);
  const servers = await readServers(flags, display);
  const store = flags.store === undefined ? undefined : await SqliteStore.open(flags.store);
  let loaded: Model | undefined;
  try {
    // One after the other: loading a model can hold the thread for longer than a server may take to start.
    const toolbox = new Toolbox(servers, display);
    await toolbox.start();
    const model = await loadModel();
    loaded = model;
    const prompter = choosePrompter(flags, model, display);
    if (flags.mcp !== undefined)
      display.note(`Found ${counted(toolbox.tools.length, "tool")}. /tools lists them.`);
    const turnOptions = {
      store: store ?? new MemoryStore(),
      plugins: [approval(ask), answerAtLastStep(maxSteps), compaction({ keep: Number.POSITIVE_INFINITY })],
      onEvent: display.show,
    };
    const makeOffer = (): Offer => {
      const { tools } = toolbox;
      const fitted = shortlist ? { tools } : fitTools(tools, { model, prompter, system }, display);
      const program = ai({ ...options, ...fitted, model, prompter });
      return { chat: conversation(program, id, turnOptions), tools: fitted.tools };
    };
    let offer = makeOffer();
    const latestOffer = async (): Promise<Offer> => {
      if (await toolbox.refresh()) offer = makeOffer();
      return offer;
    };
    return await runSession({ offer, latestOffer, ask, display }, host);
  } finally {
    await Promise.all([...servers.map((server) => server.close()), loaded?.dispose?.(), store?.close()]);
  }
}

/** A template's warning may quote the conversation, so it goes through the display too. */
function choosePrompter(flags: ChatFlags, model: Model, display: Display): TextPrompter | undefined {
  const usesTemplate = flags.prompter ? flags.prompter === "chat" : model.chatTemplate !== undefined;
  return usesTemplate ? new ChatTemplatePrompter({ onWarning: display.warn }) : prompterFromFlags(flags);
}

async function readServers({ mcp, startTimeout }: ChatFlags, display: Display): Promise<Server[]> {
  if (mcp === undefined) return [];
  const configs = await readMcpConfig(mcp, { onWarning: display.warn });
  if (configs.length === 0) return [];
  display.note(`Starting ${configs.map(({ name }) => name).join(", ")}…`);
  const { Server } = await import("./server.ts");
  return configs.map((config) => new Server(config, startTimeout));
}
