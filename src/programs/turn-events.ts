import type { Usage } from "../engine/request-decoder.ts";
import type { FinishReason, Reply } from "../generator/results.ts";
import type { PluginChange } from "../journal/events.ts";
import type { Turn } from "../journal/turn.ts";

/**
 * A `generation` has its deltas and then a `reply`. One that a plugin asks for has that plugin's name, and no deltas.
 * A `call` comes when a tool is about to run or is refused, and so not while it waits for a person.
 */
export type StepEvent =
  | { readonly type: "generation"; readonly name: string }
  | { readonly type: "reasoning"; readonly delta: string }
  | { readonly type: "text"; readonly delta: string }
  | {
      readonly type: "reply";
      readonly finishReason: FinishReason;
      readonly cutBy?: Reply["cutBy"];
      readonly usage: Usage;
      /** Pointers to the values, in its calls or its answer, that are not what the model set out to write. */
      readonly coerced?: readonly string[];
    }
  | { readonly type: "call"; readonly tool: string; readonly argumentsJson: string }
  | { readonly type: "result"; readonly tool: string; readonly result: string; readonly isError: boolean }
  | { readonly type: "change"; readonly change: PluginChange };

/** Only new work has events. A resumed turn does not repeat those of the steps that it finds in the log. */
export type TurnEvent = StepEvent & {
  /** The step's id, as in `turn.tree()`. */
  readonly step: string;
  /** Whether the step is inside a delegate, whose text is not meant for the user. */
  readonly delegated: boolean;
};

/** The turn in the last event is done, or waits for a person. */
export type ConversationStreamEvent<Output = unknown> =
  TurnEvent | { readonly type: "done"; readonly turn: Turn<Output> };
