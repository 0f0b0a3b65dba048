import { createWriteStream } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { OutputFileError, refusal, unwritable } from "../../batch/job/errors.ts";
import { type GeneratorSettings, generatorOptions } from "../../batch/job/generator-settings.ts";
import { digestOf, jobPathOf } from "../../batch/job/job-file.ts";
import type { JobLog } from "../../batch/job/job-log.ts";
import type { ModelIdentity } from "../../batch/job/model-identity.ts";
import { OutputFile } from "../../batch/job/output-file.ts";
import { kindOfName } from "../../batch/output/output-kind.ts";
import { fieldNamesCell } from "../../batch/table/cells.ts";
import { SurecallError } from "../../core/errors.ts";
import { fileIdentity, realPathOf } from "../../core/file-identity.ts";
import type { JsonSchema } from "../../core/json-schema.ts";
import { mapInOrder } from "../../core/map-in-order.ts";
import { readChunks } from "../../core/text-file.ts";
import type { Model } from "../../models/model.ts";
import { requestsInFlight } from "../../models/requests-in-flight.ts";
import { Extractor, type ExtractorOptions } from "../extractor.ts";
import { merge } from "../overlap.ts";
import type { Piece } from "../pieces.ts";
import { describeRejected, splitRejected } from "../rejected-items.ts";
import { type Document, openDocuments } from "./documents.ts";
import { type ItemFormat, itemFormat } from "./item-format.ts";
import { checkPagePath } from "./review-file.ts";
import { reviewPage } from "./review-page.ts";
import type { Step } from "./step.ts";

export interface ExtractionSettings {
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
  readonly note: (text: string) => void;
}

/** How far a job has come, with its earlier runs. `done` and `total` count characters. */
export interface Tally {
  done: number;
  readonly total: number;
  items: number;
  rejected: number;
  gaps: number;
}

/**
 * Extracts from files into an output. Each piece's step goes to the job's log first, and then to the output. So
 * a killed run is resumed by writing what the log has and the output lacks.
 */
export class Extraction {
  readonly tally: Tally;
  #output!: OutputFile;
  #last: Step | undefined;

  private constructor(
    private readonly settings: ExtractionSettings,
    private readonly documents: readonly Document[],
    private readonly format: ItemFormat,
  ) {
    const total = documents.reduce((sum, { length }) => sum + length, 0);
    this.tally = { done: 0, total, items: 0, rejected: 0, gaps: 0 };
  }

  static async open(settings: ExtractionSettings): Promise<Extraction> {
    const { paths, encoding, schema, schemaPath, options, out, html, model, note } = settings;
    const format = await itemFormat(kindOfName(out), schema, options.coerce);
    // The job's record lies beside the file that a link leads to.
    const jobPath = jobPathOf(await realPathOf(out));
    const written = [out, jobPath, `${jobPath}-journal`, ...(html === undefined ? [] : [html])];
    await checkDistinct(written, paths);
    if (html !== undefined) await checkPagePath(html);
    const own = schemaPath === undefined ? written : [...written, schemaPath];
    const documents = await openDocuments(paths, { encoding, own, note });

    const extraction = new Extraction(settings, documents, format);
    const job = {
      input: digestOf(documents.map(({ name, digest }) => [name, digest])),
      functions: digestOf({ items: schema }),
      options: digestOf(options),
    };
    const restore = (file: FileHandle, log: JobLog): Promise<number> => extraction.#verify(file, log);
    extraction.#output = await OutputFile.open(out, { job, model, restore });
    await extraction.#catchUp().catch(async (error) => {
      await extraction.close();
      throw error;
    });
    return extraction;
  }

  /** Reads the pieces that are left. */
  async run(model: Model, signal?: AbortSignal, onStep?: () => void): Promise<void> {
    const { schema, options } = this.settings;
    const extractor = new Extractor(schema, model, {
      ...options,
      prompter: generatorOptions(options).prompter,
    });
    const results = mapInOrder(
      this.#piecesLeft(extractor),
      async (each, own) => ({ ...each, ...(await extractor.read(each.piece, own)) }),
      { window: requestsInFlight(model), signal },
    );
    for await (const { document, piece, items, gaps } of results) {
      const { settled, held } = merge(this.#last?.held, piece, items);
      const step = { document, start: piece.start, next: piece.next, gaps, held, ...splitRejected(settled) };
      await this.#output.log.append(step);
      this.#output.append(this.#encode(step));
      this.#count(step);
      onStep?.();
    }
  }

  async writePage(path: string): Promise<void> {
    // A link that led nowhere at the start may now lead to the output.
    await checkPagePath(path);
    try {
      await pipeline(reviewPage(this.documents, this.#output.log.entries<Step>()), createWriteStream(path));
    } catch (cause) {
      throw cause instanceof SurecallError ? cause : unwritable(path, cause);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#output, ...this.documents].map((each) => each.close()));
  }

  async *#piecesLeft(extractor: Extractor): AsyncGenerator<{ document: number; piece: Piece }> {
    const last = this.#last;
    const first = last ? last.document + (last.next === undefined ? 1 : 0) : 0;
    for (let document = first; document < this.documents.length; document++) {
      const from = document === last?.document ? last.next : 0;
      for await (const piece of extractor.pieces(this.documents[document].text(), from)) {
        yield { document, piece };
      }
    }
  }

  /** All that the output should hold, in parts. */
  async *#logged(log: JobLog, onStep?: (step: Step) => void): AsyncGenerator<Uint8Array> {
    yield this.format.head;
    for await (const step of log.entries<Step>()) {
      onStep?.(step);
      yield this.#encode(step);
    }
  }

  async #verify(file: FileHandle, log: JobLog): Promise<number> {
    const { size } = await file.stat();
    let offset = 0;
    for await (const expected of this.#logged(log)) {
      const found = await buffer(readChunks(file, offset, offset + expected.length));
      if (!found.equals(expected.subarray(0, found.length))) break;
      offset += found.length;
    }
    if (offset < size) throw refusal(this.settings.out, "has been edited since it was written");
    return size;
  }

  async #catchUp(): Promise<void> {
    let offset = 0;
    for await (const bytes of this.#logged(this.#output.log, (step) => this.#count(step))) {
      const written = this.#output.size - offset;
      if (written < bytes.length) this.#output.append(bytes.subarray(written));
      offset += bytes.length;
    }
  }

  #encode({ document, settled }: Step): Uint8Array {
    return Buffer.concat(settled.map((item) => this.format.encode(this.documents[document].name, item)));
  }

  #count(step: Step): void {
    const { name, length } = this.documents[step.document];
    this.#last = step;
    this.tally.done += (step.next ?? length) - step.start;
    this.tally.items += step.settled.length;
    this.tally.gaps += step.gaps.length;
    for (const item of step.rejected ?? []) {
      this.tally.rejected++;
      this.settings.note(`warning: ${describeRejected(item, name)}`);
    }
    // A table has a column for these only if they were asked for.
    for (const { start, end, coerced } of this.settings.options.coerce ? [] : step.settled) {
      if (!coerced) continue;
      this.settings.note(
        `warning: In an item of ${name} from offset ${start} to ${end}, ${fieldNamesCell(coerced)} is not what the model meant.`,
      );
    }
    for (const { start, end, reason } of step.gaps) {
      this.settings.note(
        `warning: Items of ${name} from offset ${start} to ${end} may be missing: ${reason}.`,
      );
    }
  }
}

/** No file that the job writes may be one that it reads, or another that it writes. */
async function checkDistinct(written: readonly string[], read: readonly string[]): Promise<void> {
  const seen = new Set(await Promise.all(read.map(fileIdentity)));
  for (const path of written) {
    const identity = await fileIdentity(path);
    if (seen.has(identity)) throw new OutputFileError(`${path} is named twice, and was left as it is.`);
    seen.add(identity);
  }
}
