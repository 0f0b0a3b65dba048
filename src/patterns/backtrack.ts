import { Budget } from "./budget.ts";
import { contains } from "./char-set.ts";
import type { Backreference, Expression, Repeat } from "./expression.ts";

type Task =
  | Expression
  /** Follows `count` iterations, the last of which began at `from`. */
  | { readonly kind: "iterate"; readonly repeat: Repeat; readonly count: number; readonly from: number }
  | { readonly kind: "forget"; readonly span: readonly [number, number] }
  | { readonly kind: "record"; readonly group: number; readonly from: number };

/** A linked list, so that saving an attempt copies nothing. */
type Todo = { readonly task: Task; readonly rest: Todo } | undefined;

interface Capture {
  readonly group: number;
  readonly start: number;
  readonly end: number;
}

interface Attempt {
  todo: Todo;
  position: number;
  captures: readonly Capture[];
}

/**
 * A backtracking search by ECMAScript's rules, for patterns that have no DFA. Unlike a RegExp, it has a step
 * limit. Backreferences compare exactly, even where case is ignored.
 *
 * @throws PatternLimitError
 */
export function backtrack(expression: Expression, text: string): boolean {
  const matcher = new Backtracker(Array.from(text, (char) => char.codePointAt(0) as number));
  for (let position = 0; position <= matcher.text.length; position++) {
    if (matcher.match(expression, { todo: undefined, position, captures: [] }, 1)) return true;
  }
  return false;
}

class Backtracker {
  private readonly budget = new Budget("match by backtracking");

  constructor(readonly text: readonly number[]) {}

  /** The first successful attempt. Lookbehinds read with a `direction` of -1. */
  match(expression: Expression, from: Attempt, direction: 1 | -1): Attempt | undefined {
    const saved: Attempt[] = [{ ...from, todo: { task: expression, rest: undefined } }];
    for (let attempt = saved.pop(); attempt; attempt = saved.pop()) {
      let alive = true;
      while (alive && attempt.todo) {
        const { task, rest } = attempt.todo;
        attempt.todo = rest;
        this.budget.spend(1 + attempt.captures.length);
        alive = this.perform(task, attempt, saved, direction);
      }
      if (alive) return attempt;
    }
    return undefined;
  }

  /** Advances `attempt` and saves its alternatives. False makes the caller go on with the last one saved. */
  private perform(task: Task, attempt: Attempt, saved: Attempt[], direction: 1 | -1): boolean {
    const { todo, position, captures } = attempt;
    switch (task.kind) {
      case "chars": {
        const char = this.text[direction === 1 ? position : position - 1];
        attempt.position += direction;
        return char !== undefined && contains(task.set, char);
      }
      case "start":
        return position === 0;
      case "end":
        return position === this.text.length;
      case "sequence":
        attempt.todo = this.schedule(direction === 1 ? task.items : task.items.toReversed(), todo);
        return true;
      case "choice":
        for (const option of task.options.toReversed()) {
          saved.push({ todo: this.schedule([option], todo), position, captures });
        }
        return false;
      case "repeat":
        return this.iterate(task, 0, attempt, saved);
      case "iterate":
        // An optional iteration must read something.
        if (task.count > task.repeat.min && position === task.from) return false;
        return this.iterate(task.repeat, task.count, attempt, saved);
      case "look": {
        const found = this.match(task.body, attempt, task.behind ? -1 : 1);
        if (found) attempt.captures = found.captures;
        return (found === undefined) === task.negated;
      }
      case "capture":
        attempt.todo = this.schedule(
          [task.body, { kind: "record", group: task.group, from: position }],
          todo,
        );
        return true;
      case "record": {
        const [start, end] = [Math.min(task.from, position), Math.max(task.from, position)];
        attempt.captures = [...captures, { group: task.group, start, end }];
        return true;
      }
      case "forget":
        attempt.captures = captures.filter(({ group }) => group < task.span[0] || group >= task.span[1]);
        return true;
      case "backreference":
        return this.readAgain(task, attempt, direction);
    }
  }

  private iterate(repeat: Repeat, count: number, attempt: Attempt, saved: Attempt[]): boolean {
    if (count === repeat.max) return true;
    const { todo, position, captures } = attempt;
    const tasks: Task[] = [repeat.body, { kind: "iterate", repeat, count: count + 1, from: position }];
    if (repeat.span && captures.length > 0) tasks.unshift({ kind: "forget", span: repeat.span });
    const again = this.schedule(tasks, todo);
    if (count >= repeat.min) saved.push({ todo: repeat.greedy ? todo : again, position, captures });
    if (count < repeat.min || repeat.greedy) attempt.todo = again;
    return true;
  }

  private readAgain({ groups }: Backreference, attempt: Attempt, direction: 1 | -1): boolean {
    const capture = attempt.captures.find(({ group }) => groups.includes(group));
    if (!capture) return true;
    const length = capture.end - capture.start;
    const start = direction === 1 ? attempt.position : attempt.position - length;
    if (start < 0 || start + length > this.text.length) return false;
    attempt.position += direction * length;
    for (let i = 0; i < length; i++) {
      this.budget.spend(1);
      if (this.text[start + i] !== this.text[capture.start + i]) return false;
    }
    return true;
  }

  private schedule(tasks: readonly Task[], after: Todo): Todo {
    // Saved attempts keep these tasks alive, so charging for them also bounds memory.
    this.budget.spend(3 * tasks.length);
    return tasks.reduceRight<Todo>((rest, task) => ({ task, rest }), after);
  }
}
