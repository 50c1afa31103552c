// Opens the commit that the address names, over the page.
/** @import { Part, Selection } from "page/types" */
import { amend, current, go, hashOf } from "page/address";
import { drawCommit } from "page/commit";
import { findCommit } from "page/data";
import { byId, element, fill, foreign } from "page/dom";

const OPENING = "opening";
const dialog = /** @type {HTMLDialogElement} */ (byId("opened"));

/**
 * Keeps the selection. Going from commit to commit is one step, so that Back always closes.
 * @param {string} commit
 */
export function openCommit(commit) {
  const hash = hashOf({ ...current(), commit });
  if (dialog.open) amend(hash);
  else go(hash, OPENING);
}

export function watchDialog() {
  byId("close").onclick = () => dialog.close();
  dialog.onclick = (event) => {
    // Its children fill it, so only the backdrop is the dialog itself.
    if (event.target === dialog) dialog.close();
  };
  dialog.onclose = () => {
    if (dialog.open || !current().commit) return;
    if (history.state === OPENING) history.back();
    else amend(hashOf({ ...current(), commit: "" }));
  };
}

/**
 * @param {Selection} selection
 * @param {Part[]} parts The table's, in order.
 */
export function drawDialog(selection, parts) {
  if (!selection.commit) {
    dialog.close();
    return;
  }
  const commit = findCommit(selection.commit);
  const missing = element("h2", { id: "opened-title" }, "This page does not hold commit ", foreign(selection.commit));
  const body = byId("opened-body");
  fill(body, commit ? drawCommit(commit, selection) : [missing]);
  const position = parts.findIndex((part) => part.commit === commit);
  offer("previous", position < 0 ? undefined : parts[position - 1]);
  offer("next", position < 0 ? undefined : parts[position + 1]);
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement) || document.activeElement?.matches(":disabled")) body.focus();
  body.scrollTop = 0;
}

/**
 * @param {string} id A button's.
 * @param {Part | undefined} neighbour
 */
function offer(id, neighbour) {
  const button = byId(id);
  button.toggleAttribute("disabled", !neighbour);
  button.onclick = () => neighbour && openCommit(neighbour.commit.id);
}
