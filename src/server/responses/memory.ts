import { LRUCache } from "lru-cache";
import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { MAX_STORED_CHARACTERS, MAX_STORED_ITEMS } from "../../core/limits.ts";

/**
 * The latest responses, for `previous_response_id` and `item_reference`. Each is kept with its whole history, so
 * forgetting an old one never breaks a newer one. They are kept as text, whose size is known.
 */
export class ResponseMemory {
  private readonly items: LRUCache<string, string>;

  constructor(readonly maxCharacters = MAX_STORED_CHARACTERS) {
    this.items = new LRUCache({
      max: MAX_STORED_ITEMS,
      maxSize: maxCharacters,
      sizeCalculation: (json) => json.length,
    });
  }

  remember(id: string, input: readonly unknown[], output: readonly { readonly id: string }[]): void {
    for (const item of output) this.items.set(item.id, stringifyExactJson([item]));
    this.items.set(id, stringifyExactJson([...input, ...output]));
  }

  /** All the items up to the end of a response, or one item of a response's output. */
  recall(id: string): { items: unknown[]; characters: number } | undefined {
    const json = this.items.get(id);
    return json === undefined
      ? undefined
      : { items: parseExactJson(json) as unknown[], characters: json.length };
  }
}
