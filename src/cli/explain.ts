import type { TracedToken } from "../engine/options.ts";
import type { Usage } from "../engine/request-decoder.ts";
import type { ValueRejectedError } from "../generator/errors.ts";
import type { Call } from "../generator/results.ts";
import { printable } from "./terminal-text.ts";

const percent = (probability: number): string => `${(100 * probability).toFixed(1)}%`;

export function explainToken({ stage, text, origin, probability, wanted }: TracedToken): string {
  const odds = origin === "forced" || origin === "unmasked" ? "" : percent(probability);
  const instead = wanted ? `wanted ‹${printable(wanted.text)}› at ${percent(wanted.probability)}` : "";
  const columns = [
    stage.padEnd(9),
    `‹${printable(text)}›`.padEnd(18),
    origin.padEnd(9),
    odds.padStart(6),
    instead,
  ];
  return columns.join("  ").trimEnd();
}

export function explainCall({ name, confidence, usage }: Call & { usage: Usage }): string {
  const odds = [[name, confidence.name] as const, ...Object.entries(confidence.arguments)];
  return [
    "",
    explainUsage(usage),
    `confidence: ${odds.map(([key, probability]) => `${printable(key)} ${percent(probability)}`).join(", ")}`,
  ].join("\n");
}

export function explainRejection({ problems, usage }: ValueRejectedError): string {
  const lines = problems.map(({ name, path, meant, keyword }) => {
    const verdict = keyword === undefined ? "cannot be used" : `breaks "${keyword}"`;
    return printable(`problem: ${name} ${path}: the model meant ${JSON.stringify(meant)}, which ${verdict}`);
  });
  return ["", explainUsage(usage), ...lines].join("\n");
}

function explainUsage({ completionTokens, forcedTokens, promptTokens }: Usage): string {
  return `${completionTokens} tokens, ${forcedTokens} of them forced, after ${promptTokens} of prompt`;
}
