import { MAX_TEMPLATE_RANGE } from "../../core/limits.ts";
import { builtin, table } from "./calls.ts";
import { toDict } from "./collection-methods.ts";
import { spend } from "./limits.ts";
import { TUPLE } from "./parser.ts";
import { str } from "./repr.ts";
import { strftime } from "./strftime.ts";
import { asInteger, asString, type Callable, Namespace, tuple, type Value } from "./values.ts";

export const CONSTANTS: ReadonlyMap<string, Value> = new Map([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);

export const GLOBALS: ReadonlyMap<string, Callable> = table({
  [TUPLE]: tuple,
  range,
  dict: toDict,
  namespace: (args, keywords) => new Namespace(toDict(args, keywords)),
  joiner: ([separator = ", "]) => {
    let calls = 0;
    return () => (calls++ === 0 ? "" : separator);
  },
  raise_exception: ([message]) => {
    throw new Error(str(message));
  },
  strftime_now: builtin([], (format) => {
    spend(1000 + asString(format).length * 4);
    return strftime(new Date(), asString(format));
  }),
});

function range(args: readonly Value[]): Value[] {
  const bounds = args.map(asInteger);
  const [start = 0, stop = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  if (step === 0) throw new Error("A range's step cannot be zero");
  const length = Math.max(Math.ceil((stop - start) / step), 0);
  if (length > MAX_TEMPLATE_RANGE)
    throw new Error(`A range cannot hold more than ${MAX_TEMPLATE_RANGE} items`);
  spend(length);
  return Array.from({ length }, (_, index) => BigInt(start + index * step));
}
