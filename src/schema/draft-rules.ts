import type { JsonSchemaObject } from "../core/json-schema.ts";

/** The points on which drafts give the same keyword different meanings. All other keywords are read alike. */
export interface DraftRules {
  /** The keywords that start a new base URI. */
  readonly idKeywords: readonly string[];
  readonly ignoresRefSiblings: boolean;
  /** `1.0` is not an integer. */
  readonly bareIntegers: boolean;
  /** A schema under `items` covers every item, even beside `prefixItems`. */
  readonly itemsCoverAll: boolean;
}

const DRAFT_2020: DraftRules = {
  idKeywords: ["$id"],
  ignoresRefSiblings: false,
  bareIntegers: false,
  itemsCoverAll: false,
};
const DRAFT_2019: DraftRules = { ...DRAFT_2020, itemsCoverAll: true };
const DRAFT_6_AND_7: DraftRules = { ...DRAFT_2019, ignoresRefSiblings: true };
const DRAFT_4: DraftRules = { ...DRAFT_6_AND_7, idKeywords: ["id"], bareIntegers: true };

export const UNDECLARED: DraftRules = { ...DRAFT_2020, idKeywords: ["$id", "id"] };

/** The draftRules that `$schema` names, or the inherited one where it names none that we know. */
export function draftRulesOf({ $schema }: JsonSchemaObject, inherited: DraftRules): DraftRules {
  if (typeof $schema !== "string") return inherited;
  if (/draft-0?4\b/.test($schema)) return DRAFT_4;
  if (/draft-0?[67]\b/.test($schema)) return DRAFT_6_AND_7;
  if ($schema.includes("2019-09")) return DRAFT_2019;
  if ($schema.includes("2020-12")) return DRAFT_2020;
  return inherited;
}
