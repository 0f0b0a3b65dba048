import { parseExactJson } from "../core/exact-json.ts";
import { readSchema } from "../schema/read-schema.ts";
import { createValidator } from "../schema/validator.ts";
import type { EvalAnswer, EvalCall, EvalCase, ExpectedCall } from "./eval-case.ts";
import { argumentsMismatch, labelsIn } from "./match-arguments.ts";
import { outcomeOf } from "./outcome.ts";

export interface EvalScore {
  /** Why the answer is wrong. Undefined if it is right. */
  readonly wrong: string | undefined;
  /** Why a call is unreadable, unknown or refused by its schema. Undefined if none is. */
  readonly invalid: string | undefined;
  /** For each call, whether it is one of the expected calls. */
  readonly rightCalls: readonly boolean[];
}

type Functions = EvalCase["functions"];

export function scoreAnswer(evalCase: EvalCase, answer: EvalAnswer): EvalScore {
  const { functions, answers, expects } = evalCase;
  const { calls, malformed } = answer;
  const mismatches = answers.map((expected) => calls.map((call) => callMismatch(call, expected, evalCase)));
  const pairs = pairCalls(mismatches);

  const whyWrong = (): string | undefined => {
    // As on the leaderboard, an unreadable reply makes no call, which is right where none is expected.
    if (malformed !== undefined && answers.length > 0) return malformed;
    if (calls.length !== answers.length) return `made ${calls.length} call(s), expected ${answers.length}`;
    const outcome = expects && outcomeOf(answer);
    if (outcome && outcome !== (expects === "ask" ? "asked" : "declined"))
      return `${outcome}, expected to ${expects}`;
    const unmet = answers.findIndex((_, index) => ![...pairs.values()].includes(index));
    if (unmet < 0) return undefined;
    const spare = [...calls.keys()].filter((index) => !pairs.has(index));
    const closest = spare.find((index) => Object.hasOwn(answers[unmet], calls[index].name)) ?? spare[0];
    return mismatches[unmet][closest];
  };

  return {
    wrong: whyWrong(),
    invalid: malformed ?? calls.map((call) => whyInvalid(call, functions)).find(Boolean),
    rightCalls: calls.map((_, index) => pairs.has(index)),
  };
}

function callMismatch(call: EvalCall, expected: ExpectedCall, evalCase: EvalCase): string | undefined {
  const [[name, accepted]] = Object.entries(expected);
  if (call.name !== name) return `called ${call.name}, expected ${name}`;
  const parameters = evalCase.functions.find((offered) => offered.name === name)?.parameters ?? {};
  try {
    const mismatch = argumentsMismatch(
      parseExactJson(call.argumentsJson),
      accepted,
      parameters,
      labelsIn(parameters, evalCase),
    );
    return mismatch && `${name}: ${mismatch}`;
  } catch (error) {
    if (error instanceof SyntaxError) return `${name}: the arguments are not JSON`;
    throw error;
  }
}

/**
 * A maximum bipartite matching of calls to expected calls, by index, found with augmenting paths.
 * Taking the first fit would make the score depend on the order of the calls.
 */
function pairCalls(mismatches: readonly (readonly (string | undefined)[])[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const place = (expected: number, tried: Set<number>): boolean =>
    mismatches[expected].some((mismatch, call) => {
      if (mismatch !== undefined || tried.has(call)) return false;
      tried.add(call);
      const partner = pairs.get(call);
      if (partner !== undefined && !place(partner, tried)) return false;
      pairs.set(call, expected);
      return true;
    });
  for (const expected of mismatches.keys()) place(expected, new Set());
  return pairs;
}

function whyInvalid({ name, argumentsJson }: EvalCall, functions: Functions): string | undefined {
  const called = functions.find((offered) => offered.name === name);
  if (!called) return `there is no function ${JSON.stringify(name)}`;
  const problem = createValidator(readSchema(called.parameters, { functionName: name }))(argumentsJson);
  return problem && `${name}: ${problem}`;
}
