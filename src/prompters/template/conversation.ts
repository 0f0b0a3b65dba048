// Renders a conversation with as much of the template's own tool code as works.

import type { Analysis } from "../analysis/analyse.ts";
import type { ChosenFormat } from "../analysis/choose-format.ts";
import { ChatTemplateError } from "../errors.ts";
import {
  alternate,
  foldCalls,
  foldOffer,
  foldResults,
  foldSystem,
  paragraphs,
  separateCalls,
} from "../generic/fold.ts";
import { spellOutParameters } from "../generic/wording.ts";
import type { ChatTurn } from "../history.ts";
import type { FunctionDescription } from "../prompter.ts";
import { completeParameters, withDefinitionsInline } from "./plain-parameters.ts";

export interface Conversation {
  readonly turns: readonly ChatTurn[];
  readonly functions: readonly FunctionDescription[];
  readonly think: boolean;
  readonly variables: object | undefined;
  readonly parseArguments: (json: string) => unknown;
}

/** Which things the template is given to write. The others are written into the messages' text. */
interface Share {
  readonly functions: boolean;
  readonly history: boolean;
}

/** `failure` is what kept the template from writing all that it is able to. */
export function renderConversation(
  analysis: Analysis,
  chosen: ChosenFormat,
  conversation: Conversation,
): { text: string; failure?: ChatTemplateError } {
  const render = (share: Share, functions = conversation.functions): string =>
    renderShare(analysis, chosen, { ...conversation, functions }, share);
  const byHand: Share = { functions: false, history: false };
  if (chosen.origin === "generic") return { text: render(byHand) };

  const own: Share = { functions: analysis.showsFunctions, history: true };
  // Tool code in templates often assumes too much, such as a description on every property.
  const first = attempt(() => render(own));
  const failure =
    typeof first === "string" ? first : attempt(() => render(own, conversation.functions.map(completed)));
  if (typeof failure === "string") return { text: failure };
  const shares: Share[] = [
    { functions: false, history: true },
    { ...own, history: false },
  ];
  for (const share of shares) {
    const text = attempt(() => render(share, conversation.functions.map(completed)));
    if (typeof text === "string") return { text, failure };
  }
  return { text: render(byHand), failure };
}

function attempt(render: () => string): string | ChatTemplateError {
  try {
    return render();
  } catch (error) {
    if (error instanceof ChatTemplateError) return error;
    throw error;
  }
}

function renderShare(
  analysis: Analysis,
  { format, origin }: ChosenFormat,
  conversation: Conversation,
  share: Share,
): string {
  const { functions, think, variables, parseArguments } = conversation;
  const hasResults = share.history && analysis.showsResults;
  let { turns } = conversation;
  if (!share.history || !analysis.showsCalls) turns = foldCalls(turns, format, parseArguments);
  else if (!analysis.parallelCalls) turns = separateCalls(turns);
  if (!hasResults) turns = foldResults(turns, { keepCalls: share.history && analysis.showsCalls });
  // Where only the first turn can be the system's, examples would take it from the caller's own text.
  if (!share.functions)
    turns = foldOffer(turns, functions, format, { withExamples: origin === "generic" && analysis.anyOrder });

  return analysis.render(arrange(analysis, turns), {
    conventions: analysis.conventions,
    functions: share.functions ? functions.map((each) => legible(analysis, each)) : [],
    think,
    variables,
    parseArguments,
  });
}

/** Puts the turns in an order and a shape that the template takes. */
function arrange(analysis: Analysis, turns: readonly ChatTurn[]): ChatTurn[] {
  const { systemRole, anyOrder, emptyAnswer, reasoningBesideText } = analysis;
  // Templates that put the functions in the first user turn take it for granted that there is one.
  const userFirst = turns[turns[0]?.role === "system" ? 1 : 0]?.role === "user";
  const ordered = !systemRole
    ? foldSystem(turns, analysis)
    : anyOrder && userFirst
      ? turns
      : alternate(turns, analysis);
  return ordered.map((turn) => {
    const { role, text, reasoning, calls = [] } = turn;
    if (calls.length > 0)
      return reasoningBesideText || !text ? turn : { role, text: paragraphs(reasoning, text), calls };
    return role === "assistant" && text === "" && !emptyAnswer ? { ...turn, text: " " } : turn;
  });
}

/** Moves what the template would leave out of a function to where it is shown. */
function legible(analysis: Analysis, described: FunctionDescription): FunctionDescription {
  if (analysis.showsDefinitions) return described;
  if (analysis.showsParameters)
    return { ...described, parameters: withDefinitionsInline(described.parameters) };
  const description = paragraphs(described.description, spellOutParameters(described.parameters));
  return { ...described, description };
}

function completed({ name, description = "", parameters }: FunctionDescription): FunctionDescription {
  return { name, description, parameters: completeParameters(parameters) };
}
