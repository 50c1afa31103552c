// The page's data, and the facts that follow from a single commit.
/** @import { Commit, Loss, PageData, Quotes } from "page/types" */
import { byId } from "page/dom";

/** @type {PageData} */
export const data = JSON.parse(byId("data").textContent);

export const hasManyRepositories = data.repositories.length > 1;

/** @type {Quotes | undefined} */
let parsedQuotes;

/** They are most of the file, so they are parsed only when a commit is opened. */
export function quotes() {
  parsedQuotes ??= /** @type {Quotes} */ (JSON.parse(byId("quotes").textContent));
  return parsedQuotes;
}

/** @param {string} id The start of an id. */
export function findCommit(id) {
  return data.commits.find((commit) => commit.id.startsWith(id));
}

/**
 * As `2026-03`.
 * @param {Commit} commit
 */
export function monthOf(commit) {
  const date = new Date(commit.landed * 1000);
  return `${date.getUTCFullYear()}-${String(date.getUTCMonth() + 1).padStart(2, "0")}`;
}

/**
 * The losses that make up its `lost`.
 * @param {Commit} commit
 * @returns {Loss[]}
 */
export function lossesOf(commit) {
  return (commit.removers ?? []).flatMap((remover) => (remover.isLate ? [] : remover.losses));
}

/** @param {Loss[]} losses */
export function linesOf(losses) {
  return losses.reduce((sum, [, , lines]) => sum + lines, 0);
}

/**
 * The first fix or revert that counts against it.
 * @param {Commit} commit
 */
export function correctionOf(commit) {
  return commit.corrections?.find((correction) => !correction.isLate);
}
