import type { DelimitedSyntax } from "../../core/argument-syntax.ts";
import { preferred, unusual } from "../grammar.ts";
import { type Markup, readMarkup } from "../markup.ts";
import type { State } from "../state.ts";
import { braces, enclosedMembers, type Notation, type StringReader, text } from "./literals.ts";
import { pythonNotation, QUOTES } from "./python.ts";
import { AT_START, firstToFinish, rawUpTo, textOfDelimiter } from "./raw-string.ts";
import { StringMasks } from "./string-masks.ts";
import { type Continuation, finish, type Translation } from "./translation.ts";

/** `{city:<|"|>Oslo<|"|>,days:3}` */
export function delimitedArguments(
  { quote }: DelimitedSyntax<Markup>,
  json: Translation,
  next: Continuation,
): State {
  const masks = new StringMasks([":", "}", ...quote]);
  const rest = rawUpTo(quote, textOfDelimiter(quote), masks);
  const string: StringReader = (opened, after) => readMarkup(quote, () => rest(opened, after));
  const openingQuotes = [...QUOTES, ...textOfDelimiter(quote)].map((mark) => AT_START + mark);
  const bareKey = rawUpTo([":"], [":", "}", "\n", ...openingQuotes], masks);
  const colon: Continuation = (named) => text(":", () => finish(named));
  const quotedKeys = [string, pythonNotation(masks).string];
  const notation: Notation = {
    constants: { true: ["true"], false: ["false"], null: ["null", "None"] },
    space: "",
    string,
    key: (start, after) => {
      const quoted = unusual(quotedKeys.map((read) => read(start, colon)));
      return firstToFinish(preferred([bareKey(start, finish), quoted]), after, masks);
    },
  };
  return enclosedMembers(json, braces(notation), notation, next);
}
