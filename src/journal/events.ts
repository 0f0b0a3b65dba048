// The stored format, which later releases must read. Add events and members, but never change their meaning.
// The log `run:<id>` holds one run or turn. The log `conversation:<id>` orders a conversation's turns.

import type { Message } from "../core/messages.ts";
import type { Problem, Reply } from "../generator/results.ts";

/** A turn is a program that was called from outside, or by a tool. A call is one made with `p.call`. */
export type StepKind = "turn" | "call" | "generation" | "tool";

/** The process that has claimed a run. Only the latest holder may add steps to it. */
export interface Holder {
  readonly pid?: number | undefined;
  readonly token: string;
}

export interface Started {
  readonly type: "started";
  /** The run's id for its root, else `<run>/<path>`. */
  readonly step: string;
  readonly kind: StepKind;
  readonly name: string;
  readonly parent?: string | undefined;
  readonly input?: unknown;
  /** For a turn of a conversation or of a delegate in one: the turn before it on its branch, or null. */
  readonly previous?: string | null | undefined;
  /** For the root of a conversation's turn. */
  readonly conversation?: string | undefined;
  /** For a call: how it shared its caller's prompt. */
  readonly prompt?: string | undefined;
}

/** A turn's input and instructions, as the `turnStart` hooks left them. */
export interface Received {
  readonly type: "received";
  readonly step: string;
  readonly input: unknown;
  readonly sections: readonly string[];
}

/** What a turn was shown of its conversation, as the `history` hooks left it. */
export interface Shown {
  readonly type: "shown";
  readonly step: string;
  readonly turns: readonly string[];
  readonly sections: readonly string[];
}

/** In place of `Shown`: the turn was shown what the earlier turn `base` was shown, and then `turns`. */
export interface ShownMore extends Omit<Shown, "type"> {
  readonly type: "shownMore";
  readonly base: string;
}

/** A reply without its parsed values, which a schema's transforms may have made more than JSON can hold. */
export type StoredReply = Reply<Omit<Reply["calls"][number], "arguments">, undefined>;

export interface Finished {
  readonly type: "finished";
  readonly step: string;
  readonly output: unknown;
  /** For a turn: what later turns are shown of it. */
  readonly messages?: readonly Message[] | undefined;
  /** For a generation. */
  readonly reply?: StoredReply | undefined;
}

/** A conversation's turn is about to fail on a value. Unlike other failed turns, it is shown to later ones. */
export interface Rejected {
  readonly type: "rejected";
  readonly step: string;
  readonly problems: readonly Problem[];
  readonly messages: readonly Message[];
}

/** What one hook of one plugin changed. */
export interface PluginChange {
  readonly plugin: string;
  readonly version: string;
  readonly hook: string;
  readonly change: Readonly<Record<string, unknown>>;
  /** The turn, generation or tool call that was changed. */
  readonly step: string;
}

/** An entry that a plugin stored with `keep`. */
export interface Kept {
  readonly type: "kept";
  /** The turn that the entry belongs to. */
  readonly step: string;
  /** A hook that runs again after a crash writes the same key, and the later entry wins. */
  readonly key: string;
  readonly plugin: string;
  readonly hook?: string | undefined;
  readonly kind: string;
  readonly data: unknown;
}

export interface Answered {
  readonly type: "answered";
  readonly request: string;
  readonly approved: boolean;
  readonly reason?: string | undefined;
  /** Present if the answer also claims the run. One event does both, so that they are atomic. */
  readonly holder?: Holder | undefined;
}

/** Each is stored with `at`, an ISO 8601 time. */
export type RunEvent =
  | Started
  | Received
  | Shown
  | ShownMore
  | Finished
  | Rejected
  | Kept
  | Answered
  | ({ readonly type: "changed" } & PluginChange)
  | { readonly type: "claimed"; readonly holder: Holder }
  | { readonly type: "asked"; readonly step: string; readonly arguments: string; readonly reason: string }
  /** Written before a tool runs. With no `finished` after it, nobody knows whether the tool took effect. */
  | { readonly type: "running"; readonly step: string; readonly arguments: string; readonly changes: boolean }
  | { readonly type: "failed"; readonly step: string; readonly error: string }
  | { readonly type: "waiting"; readonly requests: readonly string[] }
  | { readonly type: "rated"; readonly step: string; readonly rating: unknown };

/** Each holds the conversation's whole state, so a new turn reads only the last one. */
export interface ConversationEvent {
  /** A turn was added, or an earlier one was made the head. */
  readonly type: "turn" | "branch";
  readonly head: string;
  /** Other turns, on any branch, that may still need an answer. */
  readonly open: readonly string[];
}

export const RUN_LOG = "run:";
export const CONVERSATION_LOG = "conversation:";
