import { program, StepLimitError } from "../../src/index.ts";
import { tools } from "./tools.ts";

/** Call it with `{ context: { directory } }`. */
export const agent = program("agent", async (p, task: string) => {
  p.system("You work on a JavaScript project. Paths are relative to it.").user(task);
  try {
    // The first reply must be a call, so that the agent looks before it answers.
    return await p.answer({ tools, toolChoice: "required", maxSteps: 6 });
  } catch (error) {
    if (!(error instanceof StepLimitError)) throw error;
    const report = await p.user("Stop here. Say in one sentence how far you got.").gen({ maxTokens: 40 });
    return `Out of steps. ${report}`;
  }
});
