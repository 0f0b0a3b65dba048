import { fileIdentity, realPathOf } from "../../core/file-identity.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import { mapInOrder } from "../../core/map-in-order.ts";
import type { Backend } from "../../jobs/backend.ts";
import { OutputFileError } from "../../jobs/errors.ts";
import { type GeneratorSettings, generatorOptions } from "../../jobs/generator-settings.ts";
import type { Run } from "../../jobs/job.ts";
import { digestOf, jobPathOf } from "../../jobs/job-file.ts";
import type { ModelIdentity } from "../../jobs/model-identity.ts";
import { kindOfName } from "../../jobs/output-kind.ts";
import { type Reporting, runJob } from "../../jobs/run-job.ts";
import { fieldNamesCell } from "../../jobs/table/cells.ts";
import type { Model } from "../../models/model.ts";
import { requestsInFlight } from "../../models/requests-in-flight.ts";
import { Extractor, type ExtractorOptions } from "../extractor.ts";
import { merge } from "../overlap.ts";
import type { Piece } from "../pieces.ts";
import { describeRejected, splitRejected } from "../rejected-items.ts";
import { type Document, openDocuments } from "./documents.ts";
import { itemFormat } from "./item-format.ts";
import type { PieceRecord } from "./piece-record.ts";
import { checkPagePath, writePage } from "./review-file.ts";
import { reviewPage } from "./review-page.ts";

export interface ExtractionSettings extends Reporting<ExtractionTally> {
  readonly paths: readonly string[];
  readonly encoding?: string | undefined;
  readonly schema: JsonSchema;
  /** The schema's file, which is no document although it may lie among them. */
  readonly schemaPath?: string | undefined;
  readonly options: Pick<ExtractorOptions, "description" | "pieceTokens" | "overlapTokens" | "coerce"> &
    Pick<GeneratorSettings, "prompter">;
  readonly out: string;
  readonly html?: string | undefined;
  readonly model: ModelIdentity;
}

/** How far a job has come, with its earlier runs. `done` and `total` count characters. */
export interface ExtractionTally {
  done: number;
  readonly total: number;
  items: number;
  rejected: number;
  gaps: number;
}

/** Reads the pieces that are left. A piece may have no item, so the job resumes from its log and not its output. */
export async function runExtraction(
  settings: ExtractionSettings,
  backend: Backend<Model>,
): Promise<ExtractionTally> {
  const { schema, options, out, html } = settings;
  const format = await itemFormat(kindOfName(out), schema, options.coerce);
  const documents = await documentsOf(settings);
  const total = documents.reduce((sum, { length }) => sum + length, 0);
  const tally = { done: 0, total, items: 0, rejected: 0, gaps: 0 };
  let last: PieceRecord | undefined;

  async function* results(model: Model, { signal }: Run): AsyncGenerator<PieceRecord> {
    const extractor = new Extractor(schema, model, {
      ...options,
      prompter: generatorOptions(options).prompter,
    });
    const answers = mapInOrder(
      piecesAfter(last, documents, extractor),
      async (each, own) => ({ ...each, ...(await extractor.read(each.piece, own)) }),
      { window: requestsInFlight(model), signal },
    );
    for await (const { document, piece, items, gaps } of answers) {
      const { settled, held } = merge(last?.held, piece, items);
      yield { document, start: piece.start, next: piece.next, gaps, held, ...splitRejected(settled) };
    }
  }

  function count(record: PieceRecord, note: Run["note"]): void {
    const { name, length } = documents[record.document];
    last = record;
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
        input: digestOf(documents.map(({ name, digest }) => [name, digest])),
        functions: digestOf({ items: schema }),
        options: digestOf(options),
      },
      tally,
      head: format.head,
      results,
      encode: ({ document, settled }) =>
        Buffer.concat(settled.map((item) => format.encode(documents[document].name, item))),
      count,
      async finish(records) {
        if (html !== undefined) await writePage(html, reviewPage(documents, records));
      },
    },
    backend,
    settings,
  ).finally(() => Promise.all(documents.map((document) => document.close())));
}

/** No file that the job writes may be one that it reads, or another that it writes. */
async function documentsOf(settings: ExtractionSettings): Promise<Document[]> {
  const { paths, encoding, schemaPath, out, html, note = () => {} } = settings;
  // The job's record lies beside the file that a link leads to.
  const jobPath = jobPathOf(await realPathOf(out));
  const written = [out, jobPath, `${jobPath}-journal`].concat(html ?? []);
  const seen = new Set(await Promise.all(paths.map(fileIdentity)));
  for (const path of written) {
    const identity = await fileIdentity(path);
    if (seen.has(identity)) throw new OutputFileError(`${path} is named twice, and was left as it is.`);
    seen.add(identity);
  }
  if (html !== undefined) await checkPagePath(html);
  return openDocuments(paths, { encoding, own: written.concat(schemaPath ?? []), note });
}

async function* piecesAfter(
  last: PieceRecord | undefined,
  documents: readonly Document[],
  extractor: Extractor,
): AsyncGenerator<{ document: number; piece: Piece }> {
  const first = last ? last.document + (last.next === undefined ? 1 : 0) : 0;
  for (let document = first; document < documents.length; document++) {
    const from = document === last?.document ? last.next : 0;
    for await (const piece of extractor.pieces(documents[document].text(), from)) yield { document, piece };
  }
}

function* warningsOf(
  { rejected = [], settled, gaps }: PieceRecord,
  name: string,
  coerce = false,
): Generator<string> {
  for (const item of rejected) yield describeRejected(item, name);
  // With `coerce`, the output has a column for these.
  for (const { start, end, coerced } of coerce ? [] : settled) {
    if (coerced)
      yield `In an item of ${name} from offset ${start} to ${end}, ${fieldNamesCell(coerced)} is not what the model meant.`;
  }
  for (const { start, end, reason } of gaps)
    yield `Items of ${name} from offset ${start} to ${end} may be missing: ${reason}.`;
}
