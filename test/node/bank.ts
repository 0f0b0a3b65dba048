import { appendFileSync } from "node:fs";
import { ai, approval, conversation, type Store, tool } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

/** A conversation that any process can open. Each payment adds a line to the ledger, and then calls `onPaid`. */
export function openBank(store: Store, ledger: string, onPaid: () => unknown = () => {}) {
  const pay = tool({
    name: "pay",
    effects: "changes",
    async run() {
      appendFileSync(ledger, "paid\n");
      await onPaid();
      return "Paid";
    },
  });
  const model = scriptedModel((prompt) => {
    const last = String(prompt.trim().split("\n").at(-1));
    return last === "user: Pay" ? { name: "pay" } : `Heard ${last}`;
  });
  return conversation(ai({ name: "teller", tools: [pay], model }), "ana", {
    store,
    plugins: [approval("changes")],
  });
}

/** The store, with a say before and after each append and after each read. */
export function watched(
  store: Store,
  on: { appending?: () => unknown; appended?: () => unknown; read?: (rows: number) => unknown },
): Store {
  return {
    length: (log) => store.length(log),
    list: (prefix) => store.list(prefix),
    async read(log, from) {
      const events = await store.read(log, from);
      on.read?.(events.length);
      return events;
    },
    async append(log, position, event) {
      await on.appending?.();
      const landed = await store.append(log, position, event);
      on.appended?.();
      return landed;
    },
  };
}
