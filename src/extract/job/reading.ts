// The two ways in which a job reads its documents: for every item, or for one record each.

import type { JsonSchema } from "../../core/json-schema.ts";
import type { Model } from "../../models/model.ts";
import { Extractor } from "../extractor.ts";
import { type Held, merge } from "../overlap.ts";
import type { ExtractorOptions } from "../piece-asker.ts";
import type { Piece, TextSource } from "../pieces.ts";
import { Draft } from "../record/draft.ts";
import { RecordReader } from "../record/record-reader.ts";
import type { PieceRecord } from "./piece-record.ts";

/** What a piece adds to the job. Items with problems are still among the settled ones. */
type Outcome = Pick<PieceRecord, "settled" | "gaps" | "held" | "step">;

export interface PieceReader {
  pieces(source: TextSource, from?: number): AsyncIterable<Piece>;
  /** Pieces are read concurrently. The functions that they give are called in the order of the text. */
  read(piece: Piece, signal: AbortSignal): Promise<() => Outcome>;
}

export interface Reading {
  /** Follows each record, of an earlier run or of this one. */
  follow(record: PieceRecord): void;
  with(model: Model, options: ExtractorOptions): PieceReader;
}

export function everyItem(schema: JsonSchema): Reading {
  let held: Held | undefined;
  return {
    follow(record) {
      held = record.held;
    },
    with(model, options) {
      const extractor = new Extractor(schema, model, options);
      return {
        pieces: (source, from) => extractor.pieces(source, from),
        async read(piece, signal) {
          const { items, gaps } = await extractor.read(piece, signal);
          return () => ({ gaps, ...merge(held, piece, items) });
        },
      };
    },
  };
}

export function oneRecord(schema: JsonSchema): Reading {
  let draft = new Draft();
  let isRunning = false;
  return {
    follow({ step, next }) {
      if (next === undefined) draft = new Draft();
      else if (step && !isRunning) draft.replay(step);
    },
    with(model, options) {
      isRunning = true;
      const reader = new RecordReader(schema, model, options);
      return {
        pieces: (source, from) => reader.pieces(source, from),
        async read(piece, signal) {
          const reading = await reader.read(piece, signal);
          return () => {
            const step = draft.add(piece, reading);
            if (piece.next !== undefined) return { settled: [], gaps: reading.gaps, step };
            const { items, gaps } = draft.finish(schema, piece.start + piece.text.length);
            // Where the only piece failed, its own gap has said why there is no record.
            const isTold = piece.start === 0 && reading.gaps.length > 0;
            const doubts = { fields: [], lists: [], doubts: step.doubts };
            return { settled: items, gaps: [...reading.gaps, ...(isTold ? [] : gaps)], step: doubts };
          };
        },
      };
    },
  };
}
