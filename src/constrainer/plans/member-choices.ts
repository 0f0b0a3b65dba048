import { MAX_SEARCH_STEPS } from "../../core/limits.ts";
import { Term } from "../shapes/term.ts";
import { firstIndex } from "../text/words.ts";
import { LimitReached, WorkBudget } from "../work-budget.ts";
import { type ClassClause, type KeyClass, type ObjectLayout, UNORDERED } from "./object-layout.ts";
import { hasRoom, needing, type ObjectPlan, PlanSearch, type Usage } from "./object-plan.ts";
import { hasValue, type Oracle } from "./values.ts";

/** A kind of value for the next member, after which the object can still be finished. */
export interface MemberChoice {
  readonly term: Term;
  /** How to finish the object. Undefined in a free layout: a plan always exists, and is made on demand. */
  readonly plan: ObjectPlan | undefined;
}

/** The usage after a member of the class whose value satisfies all the terms. */
export function usageAfter(usage: Usage, keyClass: KeyClass, terms: readonly Term[]): Usage {
  const settled = new Set<ClassClause>();
  for (const [atom, clauses] of keyClass.settles) {
    if (terms.some((term) => term.includes(atom))) for (const clause of clauses) settled.add(clause);
  }
  const uses = usage.uses.slice();
  uses[keyClass.index]++;
  const place = usage.needed.indexOf(keyClass);
  const { needed, lastRank } = needing(
    place < 0 ? usage.needed : usage.needed.toSpliced(place, 1),
    keyClass.needs,
    uses,
  );
  return {
    uses,
    count: usage.count + 1,
    rank: Math.max(usage.rank, keyClass.rank),
    needed,
    lastRank,
    open: settled.size === 0 ? usage.open : usage.open.filter((clause) => !settled.has(clause)),
  };
}

/** Whether a key of the class is left, and would skip none that the object or the key itself needs. */
export function isInReach(layout: ObjectLayout, usage: Usage, keyClass: KeyClass): boolean {
  if (keyClass.rank > usage.lastRank || !hasRoom(layout, usage, keyClass)) return false;
  for (const { index, rank } of keyClass.needs) {
    if (rank !== UNORDERED && rank < keyClass.rank && usage.uses[index] === 0) return false;
  }
  return true;
}

/**
 * The kinds of value that a member of the class may have. The choice that follows the current plan needs no
 * search, so a search that exceeds its budget only loses other choices. It never leaves a dead end.
 */
export function memberChoices(
  layout: ObjectLayout,
  usage: Usage,
  plan: ObjectPlan,
  keyClass: KeyClass,
  oracle: Oracle,
): MemberChoice[] {
  if (!isInReach(layout, usage, keyClass) || !hasValue(keyClass.term, oracle)) return [];
  const isOpen = (clause: ClassClause): boolean => usage.open.includes(clause);
  const atoms = [...keyClass.settles].flatMap(([atom, clauses]) =>
    atom !== Term.ANYTHING && clauses.some(isOpen) ? atom : [],
  );
  const planned = followPlan(layout, usage, plan, keyClass);
  const choices = planned === undefined ? [] : [planned];

  const budget = new WorkBudget(MAX_SEARCH_STEPS);
  const planAfter = (terms: readonly Term[]): ObjectPlan | undefined =>
    new PlanSearch(layout, usageAfter(usage, keyClass, terms), oracle, budget).run();
  // Satisfying more clauses never hurts, so a term is narrowed only until the object can be finished.
  const demand = (term: Term, more: readonly Term[]): void => {
    const rest = planAfter([term]);
    if (rest !== undefined) choices.push({ term, plan: rest });
    for (let index = 0; !rest && index < more.length && planAfter([term, ...more.slice(index)]); index++) {
      const narrower = term.and(more[index]);
      if (narrower !== term && hasValue(narrower, oracle)) demand(narrower, more.slice(index + 1));
    }
  };
  try {
    if (planned?.term !== keyClass.term) demand(keyClass.term, atoms);
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
  }

  // These narrower choices allow no new value. They only detect which further clauses the value satisfies.
  const detectors = choices.flatMap(({ term, plan: rest }) =>
    atoms.map((atom) => ({ term: term.and(atom), plan: rest })).filter((detector) => detector.term !== term),
  );
  return [...choices, ...detectors.filter(({ term }) => hasValue(term, oracle))];
}

function followPlan(
  layout: ObjectLayout,
  usage: Usage,
  plan: ObjectPlan,
  keyClass: KeyClass,
): MemberChoice | undefined {
  if (!keepsPlan(layout, usage, plan, keyClass)) return undefined;
  const planned = plan.members.find((member) => member.keyClass === keyClass);
  const members = plan.members.filter((member) => member !== planned);
  return { term: planned?.term ?? keyClass.term, plan: { members, absent: plan.absent } };
}

/** Whether the rest of the plan still finishes the object after a member of the class. */
export function keepsPlan(layout: ObjectLayout, usage: Usage, plan: ObjectPlan, keyClass: KeyClass): boolean {
  const { members, absent } = plan;
  const isPlanned = (wanted: KeyClass): boolean => members.some((member) => member.keyClass === wanted);
  const firstOrdered =
    members[firstIndex(0, members.length, (index) => members[index].keyClass.rank !== UNORDERED)];
  return (
    !absent.has(keyClass) &&
    keyClass.rank <= (firstOrdered?.keyClass.rank ?? Infinity) &&
    (usage.count + members.length < layout.shape.maxProperties || isPlanned(keyClass)) &&
    keyClass.needs.every((needed) => usage.uses[needed.index] > 0 || isPlanned(needed))
  );
}
