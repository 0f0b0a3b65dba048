import type { Input } from "../../core/messages.ts";
import { logWarning } from "../../core/terminal.ts";
import { type Analysis, analyseTemplate } from "../analysis/analyse.ts";
import { chooseFormat } from "../analysis/choose-format.ts";
import { concat } from "../concat.ts";
import { ChatTemplateError } from "../errors.ts";
import { briefFormat } from "../formats/brief.ts";
import { toCallFormat } from "../formats/text-format.ts";
import { settleThinking } from "../formats/thinking.ts";
import { readHistory } from "../history.ts";
import type {
  CallFormat,
  ChatTemplate,
  FunctionDescription,
  ModelTraits,
  Prompt,
  PromptContext,
  TextPrompter,
} from "../prompter.ts";
import { callPrefix, functionsOnOffer, withInstructions } from "../request.ts";
import { renderConversation } from "./conversation.ts";
import { Markers } from "./markers.ts";
import { Shield } from "./shield.ts";

export interface ChatTemplatePrompterOptions {
  /** Jinja source to use in place of the model's own template. Default: the model's. */
  readonly template?: string | undefined;
  /** Told, once for each cause, where the template cannot write the functions or calls. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

const UNKNOWN_MODEL: PromptContext = { controlTokens: new Map() };

/** A template's own error may quote the request, so the number of distinct warnings needs a bound. */
const MAX_WARNINGS = 8;

/**
 * Prompts with the model's own chat template, and calls in the format that the template writes.
 * @example
 * const template = await readFile("template.jinja", "utf8");
 * const generator = new Generator(tools, model, { prompter: new ChatTemplatePrompter({ template }) });
 */
export class ChatTemplatePrompter implements TextPrompter {
  readonly #source: string | undefined;
  readonly #onWarning: (message: string) => void;
  readonly #analyses = new Map<string, Analysis>();
  readonly #warnings = new Set<string>();

  constructor({ template, onWarning }: ChatTemplatePrompterOptions = {}) {
    this.#source = template;
    this.#onWarning = onWarning ?? logWarning;
  }

  readonly format = ({ chatTemplate, controlTokens, isTrained }: ModelTraits): CallFormat => {
    const { format } = chooseFormat(this.#analyse(chatTemplate), controlTokens);
    return toCallFormat(isTrained ? briefFormat(format) : format, Markers.of(controlTokens));
  };

  prompt(
    input: Input,
    functions: readonly FunctionDescription[],
    functionToCall?: string,
    context: PromptContext = UNKNOWN_MODEL,
  ): Prompt {
    const analysis = this.#analyse(context.chatTemplate);
    const { thinking } = analysis;
    const chosen = chooseFormat(analysis, context.controlTokens);
    const markers = Markers.of(context.controlTokens);
    const shield = new Shield(markers.edges);

    const reply = shield.data(context.reply);
    const think = reply?.think ?? false;
    const offered = functionsOnOffer(functions, reply);
    const mayCall = offered.length > 0;
    const { isTrained = false } = context;
    const turns = withInstructions(shield.turns(readHistory(input)), reply, { mayCall, thinking, isTrained });

    const { text, failure } = renderConversation(analysis, chosen, {
      turns,
      functions: shield.data(offered.filter(({ name }) => !context.learnt?.has(name)).map(describe)),
      think,
      variables: shield.data(context.templateVariables),
      parseArguments: (json) => shield.parseArguments(json),
    });
    if (mayCall && chosen.cause) {
      this.#warn(
        `The chat template ${chosen.cause}, so calls use the generic format, which the model was not trained on.`,
      );
    }
    if (failure)
      this.#warn(`Functions or calls are written as plain text. ${shield.restore(failure.message)}`);

    const answerOpen = mayCall || think ? "" : (chosen.format.answerOpen ?? "");
    const settled = settleThinking(text + (chosen.header ?? ""), thinking, think) + answerOpen;
    const prompt = markers.split(settled, (piece) => shield.restore(piece));
    return mayCall && !reply ? concat(prompt, callPrefix(this.format(context), functionToCall)) : prompt;
  }

  #analyse(own: ChatTemplate | undefined): Analysis {
    const source = this.#source ?? own?.source;
    if (source === undefined) {
      throw new ChatTemplateError(
        "The model has no chat template. Give one to ChatTemplatePrompter as `template`, or use another prompter.",
      );
    }
    const key = `${own?.bosToken}\0${own?.eosToken}\0${source}`;
    const analysis = this.#analyses.get(key) ?? analyseTemplate({ ...own, source });
    this.#analyses.set(key, analysis);
    return analysis;
  }

  #warn(message: string): void {
    if (this.#warnings.has(message) || this.#warnings.size >= MAX_WARNINGS) return;
    this.#warnings.add(message);
    this.#onWarning(message);
  }
}

/** Copies only the known members of the caller's object. */
function describe({ name, description, parameters }: FunctionDescription): FunctionDescription {
  return { name, description: description || undefined, parameters };
}
