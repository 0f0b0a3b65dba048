import type { HookScope, Plugin } from "../../src/index.ts";

/** Stops asking the model once a branch has used this many tokens. The reply that crosses the limit is finished. */
export function tokenBudget(limit: number): Plugin {
  return {
    name: "token-budget",
    version: "1.0.0",
    async beforeCall(turn) {
      const spent = await tally(turn);
      return { block: spent >= limit && `${spent} tokens were used, and the budget is ${limit}.` };
    },
    async turnEnd(turn) {
      await tally(turn);
    },
  };
}

/** The total is kept at every step, so that a turn which fails is paid for too. */
async function tally({ turn, usage, entries, keep }: HookScope): Promise<number> {
  const [last] = await entries<{ turn: string; before: number; spent: number }>("total", { last: 1 });
  const before = last?.turn === turn ? last.before : (last?.spent ?? 0);
  const { promptTokens, completionTokens } = usage();
  const spent = before + promptTokens + completionTokens;
  await keep("total", { turn, before, spent });
  return spent;
}

export const plugin = tokenBudget(100_000);
