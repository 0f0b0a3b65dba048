// Takes the model's answer for one piece apart into what can be compared with, or added to, that of other pieces.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { below } from "../../schema/json-pointer.ts";
import { itemsIn } from "../answer-items.ts";
import type { Found } from "../overlap.ts";
import type { PieceAnswer } from "../piece-asker.ts";
import type { Piece } from "../pieces.ts";

/** Each with its JSON pointer in the record. The pointers inside a `Found` start at that member or item. */
export interface Members {
  readonly fields: readonly (readonly [string, Found])[];
  readonly lists: readonly (readonly [string, readonly Found[]])[];
}

interface Part {
  readonly pointer: string;
  readonly value: unknown;
  readonly confidence: number;
}

export function wholeRecord(answer: PieceAnswer, piece: Piece): Members {
  const { message, confidence = {} } = answer.reply;
  const value = parseExactJson(message.content ?? "");
  const whole = { pointer: "", value, confidence: Object.values(confidence).reduce((a, b) => a * b, 1) };
  return { fields: placed([whole], answer, piece).map((found) => ["", found]), lists: [] };
}

export function membersOf(answer: PieceAnswer, piece: Piece): Members {
  const { message, confidence = {} } = answer.reply;
  const record = parseExactJson(message.content ?? "");
  const members: [string, unknown][] = isJsonObject(record) ? Object.entries(record) : [["", record]];
  const result = { fields: [] as [string, Found][], lists: [] as [string, Found[]][] };
  for (const [key, value] of members) {
    const pointer = isJsonObject(record) ? below("", key) : "";
    if (Array.isArray(value)) {
      const items = value.map((item, index) => ({
        pointer: `${pointer}/${index}`,
        value: item,
        // The model's probability is known only for a whole member, so its items share it.
        confidence: pointer === "" ? confidence[index] : confidence[key] ** (1 / value.length),
      }));
      result.lists.push([pointer, placed(items, answer, piece)]);
      // An item past `maxItems` is in no list, and its problem must still be told.
      const ofList = answer.problems.filter(({ path }) => !items.some((item) => isIn(item.pointer, path)));
      if (!ofList.some(({ path }) => isIn(pointer, path))) continue;
    }
    for (const found of placed([{ pointer, value, confidence: confidence[key] }], answer, piece))
      result.fields.push([pointer, found]);
  }
  return result;
}

function isIn(pointer: string, path: string): boolean {
  return `${path}/`.startsWith(`${pointer}/`);
}

/** Presents the parts as the items of a list, for which places and problems are worked out already. */
function placed(parts: readonly Part[], { reply, problems }: PieceAnswer, piece: Piece): Found[] {
  const moved = <Placed extends { path: string }>(all: readonly Placed[] = []): Placed[] =>
    all.flatMap((each) => {
      const index = parts.findIndex(({ pointer }) => isIn(pointer, each.path));
      return index < 0 ? [] : { ...each, path: `/${index}${each.path.slice(parts[index].pointer.length)}` };
    });
  const list = {
    ...reply,
    message: { ...reply.message, content: stringifyExactJson(parts.map(({ value }) => value)) },
    quotes: moved(reply.quotes),
    coerced: moved(reply.coerced?.map((path) => ({ path }))).map(({ path }) => path),
    confidence: Object.fromEntries(parts.map(({ confidence }, index) => [index, confidence ?? 1])),
  };
  return itemsIn(list, moved(problems), piece);
}
