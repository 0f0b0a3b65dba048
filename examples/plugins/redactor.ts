import type { Plugin } from "../../src/index.ts";

/** Keeps matches in inputs and tool results from the model and the store. Only their replacement is recorded. */
export function redactor(pattern: RegExp): Plugin {
  const everywhere = new RegExp(pattern, `${pattern.flags.replace(/[gy]/g, "")}g`);
  const redact = (text: string): string => text.replace(everywhere, "[redacted]");
  return {
    name: "redactor",
    version: "1.0.0",
    turnStart({ input = null }) {
      const redacted = JSON.stringify(input, (_, value) =>
        typeof value === "string" ? redact(value) : value,
      );
      return redacted === JSON.stringify(input) ? undefined : { input: JSON.parse(redacted) };
    },
    toolResult: ({ result }) => (redact(result) === result ? undefined : { result: redact(result) }),
  };
}

/** Email addresses. The bounds keep the search linear in a long result. */
export const plugin = redactor(/[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/);
