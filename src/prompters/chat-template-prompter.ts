import type { Input } from "../core/messages.ts";
import { ChatTemplateError } from "./errors.ts";
import { alternate, foldFunctions, foldSystem, paragraphs, separateCalls } from "./fold.ts";
import { GENERIC_FORMAT } from "./formats/generic.ts";
import type { TextFormat } from "./formats/text-format.ts";
import { settleThinking, type Thinking, thinkClose, thinkingOf } from "./formats/thinking.ts";
import { readHistory, type Turn } from "./history.ts";
import { Markers } from "./markers.ts";
import type {
  CallFormat,
  ChatTemplate,
  FunctionDescription,
  ModelTraits,
  Prompt,
  PromptContext,
  TextPrompter,
} from "./prompter.ts";
import { callPrefix, concat, functionsOnOffer, withInstructions } from "./request.ts";
import { Shield } from "./shield.ts";
import { probeTemplate, type TemplateAbilities } from "./template-abilities.ts";
import { compileTemplate, type Render, type RenderOptions } from "./template-renderer.ts";
import { spellOutParameters } from "./wording.ts";

export interface ChatTemplatePrompterOptions {
  /** Jinja source to use in place of the model's own template. Default: the model's. */
  readonly template?: string | undefined;
}

interface PreparedTemplate extends TemplateAbilities {
  readonly render: Render;
  readonly thinking: Thinking;
  readonly format: TextFormat;
}

const UNKNOWN_MODEL: PromptContext = { controlTokens: new Map() };

/** Prompts with the model's own chat template, and calls in the format that the template writes. */
export class ChatTemplatePrompter implements TextPrompter {
  readonly #source: string | undefined;
  readonly #prepared = new Map<string, PreparedTemplate>();

  constructor({ template }: ChatTemplatePrompterOptions = {}) {
    this.#source = template;
  }

  readonly format = (model: ModelTraits): CallFormat => {
    const { format, thinking } = this.#prepare(model.chatTemplate);
    const markers = Markers.of(model.controlTokens);
    return {
      open: markers.split(format.open),
      beforeArguments: markers.split(format.beforeArguments),
      close: markers.split(format.close),
      separator: format.separator && markers.split(format.separator),
      end: format.end && markers.split(format.end),
      thinkClose: markers.split(thinkClose(thinking)),
    };
  };

  prompt(
    input: Input,
    functions: readonly FunctionDescription[],
    functionToCall?: string,
    context: PromptContext = UNKNOWN_MODEL,
  ): Prompt {
    const template = this.#prepare(context.chatTemplate);
    const { thinking } = template;
    const markers = Markers.of(context.controlTokens);
    const shield = new Shield(markers.edges);

    const reply = shield.data(context.reply);
    const think = reply?.think ?? false;
    const offered = shield.data(functionsOnOffer(functions, reply).map(describe));
    const mayCall = offered.length > 0;
    const turns = withInstructions(shield.turns(readHistory(input)), reply, { mayCall, thinking });

    const rendered = renderConversation(template, turns, {
      functions: offered,
      think,
      parseArguments: (json) => shield.parseArguments(json),
    });
    // Where reasoning is native, an answer's header is its reasoning, which is settled here.
    const settled = settleThinking(
      rendered + (thinking.native ? "" : template.answerHeader),
      thinking,
      think,
    );
    const prompt = markers.split(settled, (text) => shield.restore(text));
    return mayCall && !reply ? concat(prompt, callPrefix(this.format(context), functionToCall)) : prompt;
  }

  #prepare(own: ChatTemplate | undefined): PreparedTemplate {
    const source = this.#source ?? own?.source;
    if (source === undefined) {
      throw new ChatTemplateError(
        "The model has no chat template. Give one to ChatTemplatePrompter as `template`, or use another prompter.",
      );
    }
    const key = `${own?.bosToken}\0${own?.eosToken}\0${source}`;
    const prepared = this.#prepared.get(key) ?? prepare({ ...own, source });
    this.#prepared.set(key, prepared);
    return prepared;
  }
}

function prepare(template: ChatTemplate): PreparedTemplate {
  const render = compileTemplate(template);
  const abilities = probeTemplate(render);
  const format = abilities.nativeFormat ?? GENERIC_FORMAT;
  return { ...abilities, render, format, thinking: thinkingOf(template.source) };
}

/** Leaves behind whatever else the caller's object holds. */
function describe({ name, description, parameters }: FunctionDescription): FunctionDescription {
  return { name, description, parameters };
}

function renderConversation(
  template: PreparedTemplate,
  turns: readonly Turn[],
  options: Required<RenderOptions>,
): string {
  const { render, format, nativeFormat, parallelCalls, wholeSchemas } = template;
  const { functions, think } = options;
  if (nativeFormat) {
    try {
      return render(arrange(template, parallelCalls ? turns : separateCalls(turns)), {
        ...options,
        functions: wholeSchemas ? functions : functions.map(withSchemaInDescription),
      });
    } catch (error) {
      // Tool code in templates often assumes too much, such as a description on every property.
      // The folded conversation needs none of that code, and keeps the model's call format.
      if (!(error instanceof ChatTemplateError)) throw error;
    }
  }
  // Where only the first turn can be the system's, examples would take it from the caller's own text.
  const withExamples = !nativeFormat && template.anyOrder;
  return render(arrange(template, foldFunctions(turns, functions, format, { withExamples })), { think });
}

function arrange({ systemRole, anyOrder }: TemplateAbilities, turns: readonly Turn[]): readonly Turn[] {
  if (!systemRole) return foldSystem(turns);
  // Templates that put the functions in the first user turn take it for granted that there is one.
  const userFirst = turns[turns[0]?.role === "system" ? 1 : 0]?.role === "user";
  return anyOrder && userFirst ? turns : alternate(turns);
}

function withSchemaInDescription(described: FunctionDescription): FunctionDescription {
  const description = paragraphs(described.description, spellOutParameters(described.parameters));
  return { ...described, description };
}
