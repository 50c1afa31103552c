// The selection lives in the address and nowhere else, so Back and a shared link show the same page.
/** @import { Facet, Selection } from "page/types" */

/** @type {Facet[]} */
export const FACETS = ["repository", "path", "spot", "cohort", "agent", "model", "month", "cause", "fate", "by", "stage"];
/** @type {(keyof Selection)[]} */
const KEYS = [...FACETS, "q", "sort", "rows", "commit"];

/** @type {(() => void)[]} */
const listeners = [];

/** @param {string} hash */
export function parse(hash) {
  const parameters = new URLSearchParams(hash.slice(1));
  return /** @type {Selection} */ (Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""])));
}

export function current() {
  return parse(location.hash);
}

/** @param {Partial<Selection>} selection */
export function hashOf(selection) {
  const pairs = KEYS.map((key) => [key, selection[key] ?? ""]).filter(([, value]) => value);
  return `#${new URLSearchParams(pairs).toString().replaceAll("%2F", "/")}`;
}

/**
 * The address of a selection with some changes, seen from its first row.
 * @param {Selection} selection
 * @param {Partial<Selection>} changes
 */
export function changed(selection, changes) {
  return hashOf({ ...selection, rows: "", commit: "", ...changes });
}

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
  addEventListener("popstate", listener);
}

/**
 * Takes a step that Back undoes.
 * @param {string} hash
 * @param {string} [kind] Remembered with the step.
 */
export function go(hash, kind) {
  if (hash !== hashOf(current())) history.pushState(kind, "", hash);
  for (const listener of listeners) listener();
}

/**
 * Alters the last step.
 * @param {string} hash
 */
export function amend(hash) {
  history.replaceState(history.state, "", hash);
  for (const listener of listeners) listener();
}
