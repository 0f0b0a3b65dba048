import type { JsonSchema } from "../../core/json-schema.ts";
import { mapInOrder } from "../../core/map-in-order.ts";
import type { Backend } from "../../jobs/backend.ts";
import { type GeneratorSettings, generatorOptions } from "../../jobs/generator-settings.ts";
import type { Run } from "../../jobs/job.ts";
import { digestOf } from "../../jobs/job-file.ts";
import type { ModelIdentity } from "../../jobs/model-identity.ts";
import { kindOfName } from "../../jobs/output-kind.ts";
import { type Reporting, runJob } from "../../jobs/run-job.ts";
import { fieldNamesCell } from "../../jobs/table/cells.ts";
import type { Model } from "../../models/model.ts";
import { requestsInFlight } from "../../models/requests-in-flight.ts";
import { withPages } from "../documents/document-text.ts";
import type { ExtractorOptions } from "../piece-asker.ts";
import type { Piece } from "../pieces.ts";
import { describeRejected, splitRejected } from "../rejected-items.ts";
import type { Document } from "./documents.ts";
import { itemFormat } from "./item-format.ts";
import { documentsOf, inputDigest, type JobPaths } from "./job-documents.ts";
import type { PieceRecord } from "./piece-record.ts";
import { everyItem, oneRecord, type PieceReader } from "./reading.ts";
import { writePage } from "./review-file.ts";
import { reviewPage } from "./review-page.ts";

export interface ExtractionSettings extends JobPaths, Reporting<ExtractionTally> {
  readonly schema: JsonSchema;
  readonly onePerFile?: boolean | undefined;
  readonly options: Pick<
    ExtractorOptions,
    "description" | "pieceTokens" | "overlapTokens" | "coerce" | "now" | "locale"
  > &
    Pick<GeneratorSettings, "prompter">;
  readonly model: ModelIdentity;
}

/** How far a job has come, with its earlier runs. `done` and `total` count characters. */
export interface ExtractionTally {
  done: number;
  readonly total: number;
  items: number;
  rejected: number;
  gaps: number;
  /** Files that cannot be read, in whole or in part. */
  readonly skipped: number;
}

/** Reads the pieces that are left. A piece may have no item, so the job resumes from its log and not its output. */
export async function runExtraction(
  settings: ExtractionSettings,
  backend: Backend<Model>,
): Promise<ExtractionTally> {
  const { schema, options, onePerFile, out, html, note = () => {} } = settings;
  const { documents, skipped } = await documentsOf(settings);
  for (const { name, unread, isBlank } of documents) {
    if (unread.length > 0) skipped.push(`A part of ${name} is left out. ${unread.join(" ")}`);
    else if (onePerFile && isBlank) skipped.push(`${name} has no text, and so no record.`);
  }
  for (const sentence of skipped) note(`warning: ${sentence}`);
  const format = await itemFormat(kindOfName(out), schema, documents, options.coerce);
  const reading = (onePerFile ? oneRecord : everyItem)(schema);
  const total = documents.reduce((sum, { length }) => sum + length, 0);
  const tally = { done: 0, total, items: 0, rejected: 0, gaps: 0, skipped: skipped.length };
  let last: PieceRecord | undefined;

  async function* results(model: Model, { signal }: Run): AsyncGenerator<PieceRecord> {
    const reader = reading.with(model, {
      ...options,
      prompter: generatorOptions(options).prompter,
    });
    const answers = mapInOrder(
      piecesAfter(last, documents, reader),
      async (each, own) => ({ ...each, outcome: await reader.read(each.piece, own) }),
      { window: requestsInFlight(model), signal },
    );
    for await (const { document, piece, outcome } of answers) {
      const { settled, ...rest } = outcome();
      const items = settled.map((item) => withPages(item, documents[document].pageStarts));
      yield { document, start: piece.start, next: piece.next, ...rest, ...splitRejected(items) };
    }
  }

  function count(record: PieceRecord, note: Run["note"]): void {
    const { name, length } = documents[record.document];
    last = record;
    reading.follow(record);
    tally.done += (record.next ?? length) - record.start;
    tally.items += record.settled.length;
    tally.rejected += record.rejected?.length ?? 0;
    tally.gaps += record.gaps.length;
    for (const warning of warningsOf(record, name, options.coerce)) note(`warning: ${warning}`);
  }

  return runJob(
    {
      out,
      model: settings.model,
      digests: {
        input: inputDigest(documents),
        functions: digestOf(onePerFile ? { record: schema } : { items: schema }),
        options: digestOf(options),
      },
      tally,
      ...format,
      results,
      count,
      async finish(records) {
        if (html !== undefined) await writePage(html, reviewPage(documents, records, skipped));
      },
    },
    backend,
    settings,
  ).finally(() => Promise.all(documents.map((document) => document.close())));
}

async function* piecesAfter(
  last: PieceRecord | undefined,
  documents: readonly Document[],
  reader: PieceReader,
): AsyncGenerator<{ document: number; piece: Piece }> {
  const first = last ? last.document + (last.next === undefined ? 1 : 0) : 0;
  for (let document = first; document < documents.length; document++) {
    const from = document === last?.document ? last.next : 0;
    for await (const piece of reader.pieces(documents[document].text(), from)) yield { document, piece };
  }
}

function* warningsOf(
  { rejected = [], settled, gaps, step }: PieceRecord,
  name: string,
  coerce = false,
): Generator<string> {
  for (const item of rejected) yield describeRejected(item, name);
  for (const doubt of step?.doubts ?? []) yield `${name}: ${doubt}`;
  // With `coerce`, the output has a column for these.
  for (const { start, end, coerced } of coerce ? [] : settled) {
    if (coerced)
      yield `In an item of ${name} from offset ${start} to ${end}, ${fieldNamesCell(coerced)} is not what the model meant.`;
  }
  for (const { start, end, reason } of gaps)
    yield `${step ? "Values" : "Items"} of ${name} from offset ${start} to ${end} may be missing: ${reason}.`;
}
