// Each format's reader gives drafts. `check-draft.ts` holds them all to the same rules.

import type { BareSchema } from "../../batch/bare-schema.ts";
import type { FunctionDefinition } from "../../generator/functions.ts";

export interface ReadingOptions {
  /** For a bare schema, its one function. */
  readonly functions: readonly FunctionDefinition[] | undefined;
  readonly schema: BareSchema | undefined;
  readonly prompt: string | undefined;
  readonly note: (text: string) => void;
}

/** An example as its file gives it, with nothing checked. It has `calls` or `answers`. */
export interface Draft {
  readonly id?: unknown;
  readonly category?: unknown;
  readonly group?: unknown;
  readonly input: unknown;
  readonly functions?: unknown;
  readonly calls?: unknown;
  readonly answers?: unknown;
  readonly expects?: unknown;
  readonly reply?: unknown;
  /** Which part of its row it is, where the row gives several. */
  readonly part?: string | undefined;
}

export interface ExampleRow {
  /** Such as "line 3". */
  readonly place: string;
  /** Throws if the row cannot be read. */
  drafts(): readonly Draft[];
}
