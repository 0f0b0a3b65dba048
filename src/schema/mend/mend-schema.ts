import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { SCHEMA_LIMITS } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import { below } from "../json-pointer.ts";
import { Draft, type OnChange } from "./draft.ts";
import { IN_PLACE_KEYWORDS, LIST_KEYWORDS, MAP_KEYWORDS, SINGLE_KEYWORDS } from "./keywords.ts";
import { loosenKeywords, mendReferences } from "./loosen.ts";
import { mendSpellings } from "./spellings.ts";
import { readType } from "./type-names.ts";

export interface MendOptions {
  /** Whether a keyword that cannot be read is left out. If not, it stays, for `readSchema` to refuse. */
  readonly loosen: boolean;
  readonly onChange: OnChange;
}

/**
 * Somebody else's schema as its author meant it. The schema that is given is not changed, and comes back
 * itself where there is nothing to mend.
 */
export function mendSchema(schema: JsonSchemaObject, { loosen, onChange }: MendOptions): JsonSchemaObject {
  let isChanged = false;
  const mender = new Mender(schema, loosen, (pointer, change) => {
    isChanged = true;
    onChange(pointer, change);
  });
  const mended = mender.mend();
  return isChanged ? mended : schema;
}

interface Site {
  readonly pointer: string;
  readonly depth: number;
  /** Whether the subschema describes the whole value, as the root does. */
  readonly isTop: boolean;
}

class Mender {
  /** By the original, so that an object that is used twice, or holds itself, is mended once. */
  private readonly drafts = new Map<object, Draft>();

  constructor(
    private readonly root: JsonSchemaObject,
    private readonly loosen: boolean,
    private readonly onChange: OnChange,
  ) {}

  mend(): JsonSchemaObject {
    const mended = this.object(this.root, { pointer: "", depth: 0, isTop: true });
    if (this.loosen) mendReferences(mended, [...this.drafts.values()]);
    return mended;
  }

  private subschema(value: unknown, site: Site): unknown {
    if (typeof value === "boolean" || value === undefined) return value;
    if (isJsonObject(value)) return this.object(value, site);
    const meant = Array.isArray(value) && value.length === 0 ? {} : readType(value);
    if (meant) this.onChange(site.pointer, `is read as ${JSON.stringify(meant)}`);
    else if (this.loosen) this.onChange(site.pointer, "is no schema, so any value is allowed");
    else return value;
    return meant ?? {};
  }

  private object(original: JsonSchemaObject, site: Site): JsonSchemaObject {
    const known = this.drafts.get(original);
    if (known) return known.schema;
    // Past the limit, `readSchema` refuses the schema.
    if (site.depth > SCHEMA_LIMITS.nesting) return original;
    countWork(30 * (1 + Object.keys(original).length));
    const draft = new Draft(original, site.pointer, this.onChange);
    this.drafts.set(original, draft);

    mendSpellings(draft);
    if (this.loosen) loosenKeywords(draft);
    if (!site.isTop && this.root.$ref !== `#${site.pointer}`) openEmptyObject(draft);
    for (const [keyword, value] of Object.entries(draft.schema)) {
      if (value != null) this.descend(draft, keyword, value, site);
    }
    return draft.schema;
  }

  private descend(draft: Draft, keyword: string, value: unknown, { pointer, depth, isTop }: Site): void {
    const at = below(pointer, keyword);
    const mend = (subschema: unknown, key?: string | number): unknown =>
      this.subschema(subschema, {
        pointer: key === undefined ? at : below(at, String(key)),
        depth: depth + 1,
        isTop: isTop && IN_PLACE_KEYWORDS.includes(keyword),
      });
    if (Array.isArray(value) && (LIST_KEYWORDS.includes(keyword) || keyword === "items")) {
      draft.setSubschemas(keyword, value.map(mend));
    } else if (SINGLE_KEYWORDS.includes(keyword)) {
      draft.setSubschemas(keyword, mend(value));
    } else if (MAP_KEYWORDS.includes(keyword) && isJsonObject(value)) {
      const members = Object.entries(value).map(([key, member]) => [key, mend(member, key)]);
      draft.setSubschemas(keyword, Object.fromEntries(members));
    }
  }
}

/**
 * Arguments hold only declared keys, so `properties: {}` would allow `{}` alone. At the top that is a function
 * without parameters. Below it, it is how many libraries write a dictionary.
 */
function openEmptyObject(draft: Draft): void {
  const { properties, additionalProperties, unevaluatedProperties, patternProperties } = draft.schema;
  if (!isJsonObject(properties) || Object.keys(properties).length > 0) return;
  if ((additionalProperties ?? unevaluatedProperties) != null) return;
  if (Object.keys(patternProperties ?? {}).length > 0) return;
  draft.change("properties", "is empty, so any keys are allowed", { properties: undefined });
}
