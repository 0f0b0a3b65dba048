import { InvalidArgumentError } from "../core/errors.ts";
import { copyExactJson } from "../core/exact-json.ts";

export interface ScriptedCall {
  readonly name: string;
  /** Default: `{}`. */
  readonly arguments?: object | undefined;
}

export interface WholeReply {
  /** Written only if the request asks the model to think. */
  readonly reasoning?: string | undefined;
  readonly text?: string | undefined;
  readonly calls?: readonly ScriptedCall[] | undefined;
  /** A structured answer. */
  readonly output?: unknown;
}

/** Text, one call, or a reply part by part. */
export type ScriptedReply = string | ScriptedCall | WholeReply;

export function readReply(reply: ScriptedReply): WholeReply {
  if (typeof reply === "string") return { text: reply };
  const keys = reply?.constructor === Object ? Object.keys(reply) : [];
  const known = keys.includes("name") ? ["name", "arguments"] : ["reasoning", "text", "calls", "output"];
  if (keys.length === 0 || !keys.every((key) => known.includes(key))) {
    throw new InvalidArgumentError(
      "A scripted reply is a string, { name, arguments }, or { reasoning, text, calls, output }. " +
        "A structured answer goes in { output }.",
    );
  }
  // Through JSON, so that dates and absent members are followed as they would be written.
  return copyExactJson("name" in reply ? { calls: [reply] } : reply) as WholeReply;
}
