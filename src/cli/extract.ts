import { Command } from "commander";
import { readSchemaFile } from "../batch/bare-schema.ts";
import { identifyModel } from "../batch/job/model-identity.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions } from "../core/option-rules.ts";
import { EXTRACT_RULES } from "../extract/extract.ts";
import { Extraction } from "../extract/job/extraction.ts";
import { coerceOption } from "./coerce-flag.ts";
import { encodingOption } from "./encoding-flag.ts";
import { untilInterrupted } from "./interruption.ts";
import { addSourceFlags, loadFromFlags, type ModelFlags } from "./model-flags.ts";
import { parseNumber } from "./number-flag.ts";
import { formatDuration, ProgressLine } from "./progress-line.ts";
import { warnOfSchema } from "./read-functions.ts";
import { counted, oneLine } from "./terminal-text.ts";

interface Flags extends ModelFlags {
  readonly schema: string;
  readonly out: string;
  readonly html?: string;
  readonly description?: string;
  readonly pieceTokens?: number;
  readonly overlapTokens?: number;
  readonly coerce?: boolean;
  readonly encoding?: string;
}

/** The exit status. 1 is kept for a run that could not go on. */
const SOME_PARTS_FAILED = 2;

export function extractCommand(): Command {
  const command = new Command("extract")
    .description("find every item of a schema in text files, and resume where an earlier run stopped")
    .argument("<paths...>", "text files, folders of them, or - for the standard input")
    .requiredOption("--schema <file>", "the JSON Schema of one item")
    .requiredOption("-o, --out <file>", "where the items go: a .csv or .tsv file, or else JSON Lines")
    .option("--html <file>", "also write a page with the quotations marked in the text")
    .option("--description <text>", "what counts as an item")
    .option("--piece-tokens <count>", "the most tokens of text in one prompt (default: 512)", parseNumber)
    .option(
      "--overlap-tokens <count>",
      "tokens that neighbouring pieces share (default: an eighth)",
      parseNumber,
    )
    .addOption(coerceOption())
    .addOption(encodingOption());
  return addSourceFlags(command).action(runExtract);
}

async function runExtract(paths: string[], flags: Flags): Promise<void> {
  const { out, html, encoding, description, pieceTokens, overlapTokens, coerce, prompter } = flags;
  if (out === "-") throw new InvalidArgumentError("--out must be a file, since a job resumes from it.");
  if (html === "-") throw new InvalidArgumentError("--html must be a file.");
  const options = { description, pieceTokens, overlapTokens, coerce };
  checkOptions(options, EXTRACT_RULES);
  const schema = await readSchemaFile(flags.schema);
  warnOfSchema(schema, flags.schema);

  let line: ProgressLine | undefined;
  const note = (text: string): void => (line ? line.note(text) : console.error(oneLine(text)));
  const extraction = await Extraction.open({
    paths,
    encoding,
    schema,
    schemaPath: flags.schema,
    out,
    html,
    note,
    options: { ...options, prompter },
    model: await identifyModel(flags),
  });
  const { tally } = extraction;
  const found = (): string => counted(tally.items, "item");
  const share = (): string => `${Math.floor((100 * tally.done) / tally.total)}% of the text`;
  try {
    if (tally.done < tally.total) {
      const model = await loadFromFlags(flags);
      const [earlier, start] = [tally.done, performance.now()];
      const left = (): string => {
        const seconds = (performance.now() - start) / 1000;
        const done = tally.done - earlier;
        return done === 0 ? "" : `, ${formatDuration(((tally.total - tally.done) * seconds) / done)} left`;
      };
      line = new ProgressLine(tally.done, tally.total, () => `${share()}, ${found()}${left()}`);
      await untilInterrupted((signal) =>
        extraction.run(model, signal, () => line?.update(tally.done)),
      ).finally(() => {
        line?.close();
        return model.dispose();
      });
    }
    if (tally.done < tally.total)
      return note(`${found()} in ${out}, from ${share()}. Run the same command to resume.`);
    if (html !== undefined) await extraction.writePage(html);
    note(`${found()} in ${out}${tally.rejected > 0 ? `, and ${tally.rejected} left out` : ""}.`);
    if (tally.gaps + tally.rejected > 0) process.exitCode ??= SOME_PARTS_FAILED;
  } finally {
    await extraction.close();
  }
}
