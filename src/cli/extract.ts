import { Command } from "commander";
import { readSchemaFile } from "../batch/bare-schema.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions } from "../core/option-rules.ts";
import { EXTRACT_RULES } from "../extract/extract.ts";
import { type ExtractionTally, runExtraction } from "../extract/job/extraction.ts";
import { modelBackend } from "../jobs/backend.ts";
import { identifyModel } from "../jobs/model-identity.ts";
import { coerceOption } from "./coerce-flag.ts";
import { encodingOption } from "./encoding-flag.ts";
import { type JobReport, SOME_PARTS_FAILED, terminalMonitor } from "./job-monitor.ts";
import { addSourceFlags, loadFromFlags, type ModelFlags } from "./model-flags.ts";
import { parseNumber } from "./number-flag.ts";
import { warnOfSchema } from "./read-functions.ts";
import { localeOption, nowOption } from "./reading-flags.ts";
import { counted, note } from "./terminal-text.ts";

interface Flags extends ModelFlags {
  readonly schema: string;
  readonly out: string;
  readonly html?: string;
  readonly onePerFile?: boolean;
  readonly description?: string;
  readonly pieceTokens?: number;
  readonly overlapTokens?: number;
  readonly coerce?: boolean;
  readonly now?: string;
  readonly locale?: string;
  readonly encoding?: string;
}

export function extractCommand(): Command {
  const command = new Command("extract")
    .description("find every item of a schema in documents, and resume where an earlier run stopped")
    .argument(
      "<paths...>",
      "text, PDF, Word, HTML or mail files, folders of them, or - for the standard input",
    )
    .requiredOption("--schema <file>", "the JSON Schema of one item")
    .requiredOption("-o, --out <file>", "where the items go: a .csv, .tsv or .xlsx file, or else JSON Lines")
    .option("--html <file>", "also write a page with the quotations marked in the text")
    .option("--one-per-file", "give exactly one record for each document")
    .option("--description <text>", "what counts as an item")
    .option(
      "--piece-tokens <count>",
      "the most tokens of text in one prompt (default: 512, or 2048 with --one-per-file)",
      parseNumber,
    )
    .option(
      "--overlap-tokens <count>",
      "tokens that neighbouring pieces share (default: an eighth)",
      parseNumber,
    )
    .addOption(coerceOption())
    .addOption(nowOption())
    .addOption(localeOption())
    .addOption(encodingOption());
  return addSourceFlags(command).action(runExtract);
}

async function runExtract(paths: string[], flags: Flags): Promise<void> {
  const { out, html, encoding, onePerFile, description, pieceTokens, overlapTokens, coerce, prompter } =
    flags;
  if (out === "-") throw new InvalidArgumentError("--out must be a file, since a job resumes from it.");
  if (html === "-") throw new InvalidArgumentError("--html must be a file.");
  const options = { description, pieceTokens, overlapTokens, coerce, now: flags.now, locale: flags.locale };
  checkOptions(options, EXTRACT_RULES);
  const schema = await readSchemaFile(flags.schema);
  warnOfSchema(schema, flags.schema);

  const files = { paths, encoding, schemaPath: flags.schema, out, html };
  const reporting = { note, monitor: terminalMonitor(extractionReport(out)) };
  const { gaps, rejected, skipped } = await runExtraction(
    {
      ...files,
      ...reporting,
      schema,
      onePerFile,
      options: { ...options, prompter },
      model: await identifyModel(flags),
    },
    modelBackend(() => loadFromFlags(flags)),
  );
  if (gaps + rejected + skipped > 0) process.exitCode ??= SOME_PARTS_FAILED;
}

function extractionReport(out: string): JobReport<ExtractionTally> {
  const share = ({ done, total }: ExtractionTally): string =>
    `${Math.floor((100 * done) / (total || 1))}% of the text`;
  return {
    status: (tally) => `${share(tally)}, ${counted(tally.items, "item")}`,
    summary(tally) {
      const leftOut = tally.rejected > 0 ? `, and ${tally.rejected} left out` : "";
      const unread = `${counted(tally.skipped, "file")} could not be read, in whole or in part.`;
      return [
        ...(tally.skipped > 0 ? [unread] : []),
        `${counted(tally.items, "item")} in ${out}${tally.done < tally.total ? `, from ${share(tally)}` : leftOut}.`,
      ];
    },
  };
}
