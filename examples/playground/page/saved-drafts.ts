/**
 * Each entry of the tab's history has its own draft, so neither a shared link nor another tab overwrites one.
 * A new visit starts from the latest draft, which alone outlasts a tab.
 */
import { type Draft, parseDraft } from "./draft.ts";

const KEY = "surecall-playground";

/** Storage is given as a function, since a browser that blocks it throws on the mere mention. */
type Place = readonly [storage: () => Storage, key: string];

const LATEST: Place = [() => localStorage, KEY];
/** What this tab last made the latest draft. Where the two differ, another tab has newer work. */
const LATEST_OF_TAB: Place = [() => sessionStorage, KEY];

function thisEntry(): Place {
  if (!history.state?.id) history.replaceState({ ...history.state, id: Math.random() }, "");
  return [() => sessionStorage, `${KEY}:${history.state.id}`];
}

function load([storage, key]: Place): Draft | undefined {
  try {
    return parseDraft(storage().getItem(key) ?? "");
  } catch {
    return undefined;
  }
}

function save([storage, key]: Place, draft: Draft): boolean {
  try {
    storage().setItem(key, JSON.stringify(draft));
    return true;
  } catch {
    return false;
  }
}

export function loadEntryDraft(): Draft | undefined {
  return load(thisEntry());
}

export function loadLatestDraft(): Draft | undefined {
  return load(LATEST);
}

/** False where storage is blocked or full. */
export function saveEntryDraft(draft: Draft): boolean {
  return save(thisEntry(), draft);
}

export function saveLatestDraft(draft: Draft): void {
  if (save(LATEST, draft)) save(LATEST_OF_TAB, draft);
}

/** After Back or Forward, the draft in view outlasts the tab, unless another tab has saved since this one. */
export function restoreLatestDraft(draft: Draft): void {
  if (JSON.stringify(load(LATEST)) === JSON.stringify(load(LATEST_OF_TAB))) saveLatestDraft(draft);
}

/** Whether this entry's draft comes from a link, and so must not replace the user's own. */
export function isBorrowed(): boolean {
  return history.state?.isBorrowed === true;
}

export function setBorrowed(isBorrowed: boolean): void {
  history.replaceState({ ...history.state, isBorrowed }, "");
}
