/** Checks the editor's text. It is apart from the model's worker, so that it answers while that one computes. */
import { findProblems } from "./find-problems.ts";
import type { Checked, Problem } from "./protocol.ts";

function check(text: string): Problem[] {
  try {
    return findProblems(text);
  } catch (error) {
    // The page waits for an answer, even for a text that overflows the parser's stack.
    return [{ severity: "error", message: `This cannot be checked. ${error}`, offset: 0, length: 0 }];
  }
}

addEventListener("message", ({ data: text }: MessageEvent<string>) => {
  postMessage({ text, problems: check(text) } satisfies Checked);
});
