import type { Model } from "../../models/model.ts";
import type { TokenProbability } from "../decode/ranking.ts";
import { bytesOf } from "../tokenize.ts";
import type { Mentions } from "./mentions.ts";
import { binaryOf, type Scalar } from "./scalar.ts";

/** How a model finishes a scalar with no mask. */
export interface Wish {
  readonly scalar: Scalar;
  /** The tokens from the refused one on. The last ones may lie past the scalar. */
  readonly tokens: readonly TokenProbability[];
  /** The factors of its probability among all tokens. */
  readonly factors: readonly number[];
  /** The scalar up to and including the refused token, or its first text after that. */
  readonly begun: { readonly text: string; readonly factors: readonly number[] };
}

export interface ProbeJob {
  readonly model: Model;
  readonly mentions: Mentions;
  /** The tokens before the refused one, the model's picks there, and the factors of the scalar up to there. */
  readonly context: readonly number[];
  readonly picks: readonly TokenProbability[];
  readonly factors: readonly number[];
  /** The scalar, if the model goes on with these bytes. */
  read(more: string, isOver: boolean): Scalar | undefined;
  predict(tokens: readonly number[]): Promise<readonly TokenProbability[]>;
}

/** A value that copies nothing is given up at this many bytes, or once it is this unlikely. */
const MAX_BYTES = 96;
const LEAST_PROBABILITY = 0.02;
/** A list or an object gets this many, and so does a string to show that it went on after what looked like its end. */
const MAX_LONG_BYTES = 512;

/** Decodes greedily until the scalar is whole, or cannot matter any more. Undefined for an array or an object. */
export async function probe(job: ProbeJob): Promise<Wish | undefined> {
  const { model, mentions, context, read } = job;
  const tokens: TokenProbability[] = [];
  const factors = [...job.factors];
  let { picks } = job;
  let probability = factors.reduce((product, each) => product * each, 1);
  let more = "";
  let begun: Wish["begun"] | undefined;
  const readAfter = (token: number): Scalar | undefined =>
    model.vocabulary.endTokens.includes(token)
      ? read(more, true)
      : read(more + binaryOf(bytesOf(model, token)), false);

  for (;;) {
    const [best] = picks;
    const scalar = readAfter(best.token);
    if (!scalar) return undefined;
    // How the model goes on after the scalar is no doubt about the scalar.
    const hasEnded = (each: Scalar | undefined): boolean =>
      each?.text === scalar.text &&
      (each.isWhole || each.length === scalar.length || each.firstClose !== undefined);
    const alike = picks.filter(({ token }) => token === best.token || hasEnded(readAfter(token)));
    const factor = Math.min(
      1,
      alike.reduce((sum, pick) => sum + pick.probability, 0),
    );
    factors.push(factor);
    probability *= factor;
    if (!begun?.text) begun = { text: scalar.text, factors: [...factors] };
    const wish = { scalar, tokens, factors, begun };
    if (model.vocabulary.endTokens.includes(best.token)) return wish;

    tokens.push(best);
    more += binaryOf(bytesOf(model, best.token));
    const most = scalar.firstClose === undefined && scalar.length > 0 ? MAX_BYTES : MAX_LONG_BYTES;
    const isLost =
      (probability < LEAST_PROBABILITY || more.length > most) && !mentions.isCopying(scalar.text);
    if (scalar.isWhole || isLost || context.length + tokens.length >= model.contextSize) {
      return wish;
    }
    picks = await job.predict([...context, ...tokens.map(({ token }) => token)]);
    if (picks.length === 0) return wish;
  }
}
