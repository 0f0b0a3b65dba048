import { ChatTemplateError } from "../errors.ts";
import { placeholder, type TextFormat } from "../formats/text-format.ts";
import type { Thinking } from "../formats/thinking.ts";
import type { ChatTemplate } from "../prompter.ts";
import {
  compileTemplate,
  type Render,
  type TemplateConventions,
  USUAL_CONVENTIONS,
} from "../template/renderer.ts";
import { type Abilities, probeAbilities } from "./abilities.ts";
import { deriveAnswerMarkup, deriveCallMarkup } from "./call-markup.ts";
import { deriveThinking, findReasoningDialect } from "./reasoning-markup.ts";
import { ANSWER, PROBE, PROBE_FUNCTION, REQUEST, Samples } from "./samples.ts";

/** All that can be learnt from a template alone. */
export interface Analysis extends Abilities {
  readonly render: Render;
  readonly conventions: TemplateConventions;
  /** Set where the template writes calls in a known kind of syntax. */
  readonly calls: TextFormat | undefined;
  readonly answers: Pick<TextFormat, "answerOpen" | "answerClose">;
  readonly thinking: Thinking;
  /** A prompt with one function, whose instructions may show how to call it. */
  readonly instructions: string;
}

/** What a template may insist on before it writes a call. The first that works is taken. */
const CALL_DIALECTS: readonly Partial<TemplateConventions>[] = [
  {},
  { argumentsAsText: true },
  { nullContent: true },
  { nullContent: true, argumentsAsText: true },
  { namedIds: true },
];

/** @throws ChatTemplateError */
export function analyseTemplate(template: ChatTemplate): Analysis {
  const render = compileTemplate(template);
  let samples = new Samples(render, USUAL_CONVENTIONS, template.eosToken);
  if (samples.whole([REQUEST]) === "") samples = samples.with({ needsTools: true });
  if (!render([REQUEST], { conventions: samples.conventions }).includes(PROBE.request)) {
    throw new ChatTemplateError("The chat template leaves out the user's text.");
  }
  samples = samples.with(findReasoningDialect(samples));
  if (samples.turn(ANSWER) === "") samples = samples.with({ needsReasoning: true });

  let calls: TextFormat | undefined;
  for (const conventions of CALL_DIALECTS) {
    calls = deriveCallMarkup(samples.with(conventions));
    if (!calls) continue;
    // A result names its call by id, so the id must be the one that the call shows.
    const namedIds =
      calls.open.endsWith("functions.") && calls.beforeArguments.startsWith(`:${placeholder("index")}`);
    samples = samples.with({ namedIds, ...conventions });
    break;
  }
  const answers = deriveAnswerMarkup(samples);
  return {
    ...probeAbilities(samples),
    render,
    conventions: samples.conventions,
    calls,
    answers,
    thinking: deriveThinking(samples, { ...calls, ...answers }, template.source),
    instructions: samples.whole([REQUEST], { functions: [PROBE_FUNCTION] }),
  };
}
