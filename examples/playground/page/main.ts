import { announce, byId } from "./dom.ts";
import type { Draft } from "./draft.ts";
import { DraftForm, STARTER } from "./draft-form.ts";
import { Runner } from "./runner.ts";
import {
  isBorrowed,
  loadEntryDraft,
  loadLatestDraft,
  restoreLatestDraft,
  saveEntryDraft,
  saveLatestDraft,
  setBorrowed,
} from "./saved-drafts.ts";
import { fromFragment, type LinkError, toFragment } from "./share-link.ts";

const form = new DraftForm(keepEdit);
const runner = new Runner(form);

function notify(text: string, link = ""): void {
  announce("notice", text);
  Object.assign(byId("link"), { value: link, hidden: !link });
}

function keepEdit(): void {
  const { draft } = form;
  const isKept = saveEntryDraft(draft);
  // With no work of the user's own, there is nothing that an edit could replace.
  if (isBorrowed() && !loadLatestDraft()) setBorrowed(false);
  if (!isBorrowed()) saveLatestDraft(draft);
  showBorrowed();
  notify(
    isKept
      ? ""
      : "This browser's storage is blocked or full, so a reload loses your edits. Share makes a link to them.",
  );
  runner.refresh();
}

function showBorrowed(): void {
  byId("borrowed").hidden = !isBorrowed() || !loadLatestDraft();
}

function adopt(): void {
  setBorrowed(false);
  keepEdit();
  if (loadEntryDraft()) notify("This is now your saved work.");
  // The button that had the focus is gone.
  byId("share").focus();
}

/** What a visit starts from, unless a link says otherwise. */
function ownDraft(): Draft {
  const draft = loadLatestDraft() ?? STARTER;
  return { ...draft, model: new URLSearchParams(location.search).get("model") ?? draft.model };
}

/** Fills the page for this entry of the history. It only ever fills fields: a run takes the user's own press. */
async function openEntry(): Promise<void> {
  let draft = loadEntryDraft();
  if (draft && !isBorrowed()) restoreLatestDraft(draft);
  notify("");
  try {
    draft ??= await openLink();
  } catch (error) {
    notify((error as LinkError).message);
  }
  form.draft = draft ?? ownDraft();
  showBorrowed();
  // Left in the address, the link would pass for a link to later edits too.
  if (saveEntryDraft(form.draft))
    history.replaceState(history.state, "", location.pathname + location.search);
  runner.refresh();
}

async function openLink(): Promise<Draft | undefined> {
  setBorrowed(false);
  const draft = await fromFragment(location.hash);
  setBorrowed(draft !== undefined);
  if (draft) notify("This came from a shared link. Nothing is downloaded or run until you press Run.");
  return draft;
}

async function share(): Promise<void> {
  try {
    const link = location.origin + location.pathname + (await toFragment(form.draft));
    notify(
      `${(await copy(link)) ? "Link copied" : "Copy this link"}. It holds the functions, the request and the settings.`,
      link,
    );
    byId<HTMLInputElement>("link").select();
  } catch (error) {
    notify((error as LinkError).message);
  }
}

/** False where the browser refuses, or has no clipboard for a page without HTTPS. */
async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

function startOver(): void {
  const { model, device, dtype } = form.draft;
  // After a link, Back leads to that and not to the user's own work, so the examples must not replace it either.
  history.pushState({ isBorrowed: isBorrowed() }, "");
  form.draft = { ...STARTER, model, device, dtype };
  keepEdit();
  if (loadEntryDraft()) notify("These are the examples again. Your browser's Back returns to what you had.");
}

/** The second click of a double click does nothing. */
function onSingleClick(id: string, act: () => unknown): void {
  byId(id).addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) act();
  });
}

form.element.addEventListener("submit", (event) => {
  event.preventDefault();
  void runner.run();
});
byId("request").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) form.element.requestSubmit();
});
for (const example of byId("examples").querySelectorAll("button")) {
  example.addEventListener("click", () => form.typeRequest(example.value));
}
onSingleClick("run", () => form.element.requestSubmit());
onSingleClick("share", share);
onSingleClick("adopt", adopt);
onSingleClick("start-over", startOver);
byId("stop").addEventListener("click", () => runner.stop());
// Fired by Back and Forward, and by a shared link that is opened in this tab.
addEventListener("popstate", openEntry);
await openEntry();
