// Each format's reader gives drafts. `check-draft.ts` holds them all to the same rules.

import type { BareSchema } from "../../batch/bare-schema.ts";
import type { FunctionDefinition } from "../../generator/functions.ts";

export interface ReadingOptions {
  /** For a bare schema, its one function. */
  readonly functions: readonly FunctionDefinition[] | undefined;
  /** Whether they also take the place of an example's own. */
  readonly replacesFunctions: boolean;
  readonly system: string | undefined;
  /** An example that is only scored need not be one that a model can write: an eval set's answers go unchecked. */
  readonly onlyScored: boolean;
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
  readonly exactLabels?: unknown;
  readonly reply?: unknown;
  /** Paragraphs that follow the system message. */
  readonly sections?: readonly string[] | undefined;
  /** Which part of its row it is, where the row gives several. */
  readonly part?: string | undefined;
}

export interface ExampleRow {
  /** Such as "line 3". */
  readonly place: string;
  /** Throws if the row cannot be read. */
  drafts(): readonly Draft[];
}
