// Which commits a selection holds, and which of their lines it counts.
/** @import { Commit, Facet, Loss, Part, Selection, Tally } from "page/types" */
import { correctionOf, data, linesOf, monthOf } from "page/data";
import { searchFor } from "page/search";

/** @type {Map<string, { name: string, holds: (commit: Commit) => boolean }>} */
export const FATES = new Map([
  ["corrected", { name: "needed a fix or a revert", holds: (commit) => Boolean(correctionOf(commit)) }],
  ["undone", { name: "silently undone", holds: (commit) => Boolean(commit.corrections?.some(({ isSilent }) => isSilent)) }],
  ["intact", { name: "lost no line", holds: (commit) => commit.lost === 0 }],
  ["instructions", { name: "changed agents' instructions", holds: (commit) => Boolean(commit.changesInstructions) }],
]);

/**
 * For each facet that takes whole commits, the values under which a commit is found.
 * @satisfies {Partial<Record<Facet, (commit: Commit) => string[]>>}
 */
export const VALUES = {
  repository: (commit) => [data.repositories[commit.repository].name],
  cohort: (commit) => [commit.cohort],
  agent: (commit) => commit.agents ?? [],
  model: (commit) => commit.models ?? [],
  month: (commit) => [monthOf(commit)],
  fate: (commit) => [...FATES].filter(([, fate]) => fate.holds(commit)).map(([id]) => id),
  spot: (commit) => (commit.hotSpot ? [commit.hotSpot] : []),
  stage: (commit) => (commit.stage === "due" ? ["due", "measured"] : [commit.stage]),
};

/**
 * A path selects a folder if it ends in `/`, a folder's own files if it ends in `*`, and else a file.
 * @param {string} selected
 * @param {string} path
 */
export function isAt(selected, path) {
  if (selected === "" || selected.endsWith("/")) return path.startsWith(selected);
  return selected === path || selected === `${folderOf(path)}*`;
}

/**
 * With its closing slash. Empty at the top.
 * @param {string} path
 */
export function folderOf(path) {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/**
 * The losses of a commit that the selection counts.
 * @param {Commit} commit
 * @param {Selection} selection
 * @returns {Loss[]}
 */
export function selectedLosses(commit, selection) {
  const removers = (commit.removers ?? []).filter(({ by, isLate }) => !isLate && data.others[by][0].startsWith(selection.by));
  return removers
    .flatMap((remover) => remover.losses)
    .filter(([path]) => isAt(selection.path, data.paths[path]))
    .filter(([, cause]) => !selection.cause || data.causes[cause].id === selection.cause);
}

/**
 * @param {Commit} commit
 * @param {Selection} selection
 * @returns {Part | undefined}
 */
function partOf(commit, selection) {
  const narrowsLosses = selection.cause || selection.by;
  if (!narrowsLosses && !selection.path) return { commit, added: commit.added, lost: commit.lost };
  const files = commit.files.filter(([path]) => isAt(selection.path, data.paths[path]));
  if (files.length === 0) return undefined;
  const lost = linesOf(selectedLosses(commit, selection));
  if (narrowsLosses && lost === 0) return undefined;
  return { commit, added: files.reduce((sum, [, added]) => sum + added, 0), lost };
}

/**
 * The selected commits, newest first.
 * @param {Selection} selection
 * @returns {Part[]}
 */
export function select(selection) {
  /** @type {Record<string, string>} */
  const wanted = { ...selection, stage: selection.stage || data.usualStage };
  let commits = data.commits;
  for (const [facet, valuesOf] of Object.entries(VALUES)) {
    if (wanted[facet]) commits = commits.filter((commit) => valuesOf(commit).includes(wanted[facet]));
  }
  return commits.filter(searchFor(selection.q)).flatMap((commit) => partOf(commit, selection) ?? []);
}

/**
 * @param {Part[]} parts A commit may have several.
 * @returns {Tally}
 */
export function tally(parts) {
  return {
    commits: new Set(parts.map((part) => part.commit)).size,
    added: parts.reduce((sum, part) => sum + part.added, 0),
    lost: parts.reduce((sum, part) => sum + part.lost, 0),
  };
}

/**
 * Sorts items into groups. An item may be in several, or in none.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key[]} keysOf
 */
export function grouped(items, keysOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}
