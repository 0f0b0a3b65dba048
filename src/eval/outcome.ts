import type { EvalAnswer } from "./eval-case.ts";

/** What a reply did. Any reply with neither a call nor a question has declined to call. */
export type Outcome = "called" | "asked" | "declined";

const REFUSAL =
  /\b(can(no|['’])t|unable|not able|do(es)?(n['’]t| not) (include|support|have (the |any )?(access|abilit|capab|tool|function)))/i;
const LACK = /\b(without|until|unless|missing|I('ll| will| would)? need)\b/i;
const REQUEST =
  /\b(please|kindly|need you to) (provide|specify|tell|give|share|clarify|confirm)\b|\bI('ll| will)? need (to know|the|your|more)\b/i;
/** Such a question ends a reply, and asks for nothing that a call needs. */
const COURTESY =
  /\b(any|some)thing else\b|\bother questions\b|\bhow (else )?(can|may) I\b|\bcan I (help|assist|do for)\b/i;

/** A question is told by a missing value, or else by the reply's wording. Other languages have only the question mark. */
export function outcomeOf({ calls, malformed, problems = [], message }: EvalAnswer): Outcome {
  if (calls.length > 0 || malformed !== undefined) return "called";
  if (problems.length > 0) return problems.some(({ reason }) => reason === "missing") ? "asked" : "declined";
  const text = message?.content ?? "";
  if (REFUSAL.test(text) && !LACK.test(text)) return "declined";
  const questions = text.split(/(?<=[.!?]\s|[。？\n])/).filter((each) => /[?？؟]\W*$/.test(each.slice(-8)));
  return REQUEST.test(text) || questions.some((each) => !COURTESY.test(each)) ? "asked" : "declined";
}
