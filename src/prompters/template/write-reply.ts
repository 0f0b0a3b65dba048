import { analyseTemplate } from "../analysis/analyse.ts";
import { chooseFormat } from "../analysis/choose-format.ts";
import { briefFormat } from "../formats/brief.ts";
import { type WrittenCall, writeCalls } from "../formats/write-calls.ts";
import type { ChatTemplate, ModelTraits, Prompt } from "../prompter.ts";
import { Markers } from "./markers.ts";
import { Shield } from "./shield.ts";

/** @param isAnswerOpen Whether the prompt ends with what stands before a text. */
export type ReplyWriter = (reply: readonly WrittenCall[] | string, isAnswerOpen: boolean) => Prompt;

/** Spells calls, or a text, as a trained model with this template does. */
export function replyWriter(
  template: ChatTemplate,
  controlTokens: ModelTraits["controlTokens"],
): ReplyWriter {
  const format = briefFormat(chooseFormat(analyseTemplate(template), controlTokens).format);
  const markers = Markers.of(controlTokens);
  return (reply, isAnswerOpen) => {
    const shield = new Shield(markers.edges);
    const text =
      typeof reply === "string"
        ? (isAnswerOpen ? "" : (format.answerOpen ?? "")) + shield.text(reply)
        : writeCalls(
            shield.data(
              reply.map((call) => ({ ...call, arguments: spaced(call.arguments, format.whitespace) })),
            ),
            format,
            (json) => shield.parseArguments(json),
          );
    return markers.split(text, (piece) => shield.restore(piece));
  };
}

function spaced(compactJson: string, whitespace: "compact" | "spaced" = "spaced"): string {
  if (whitespace === "compact") return compactJson;
  return compactJson.replace(/"(?:[^"\\]|\\.)*"|[,:]/g, (piece) =>
    piece.length === 1 ? `${piece} ` : piece,
  );
}
