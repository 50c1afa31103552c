// The selected lines by repository, folder and file.
/** @import { Part, Selection, Tally } from "page/types" */
import { data, hasManyRepositories } from "page/data";
import { folderOf, grouped, isAt, select, selectedLosses, tally } from "page/select";

/** @typedef {Part & { path: string }} FilePart */

/**
 * @typedef {object} Place
 * @property {string} name Relative to the place that holds it.
 * @property {string} repository Empty where there is only one, or where the place is all of them.
 * @property {string} path
 * @property {FilePart[]} files
 * @property {Tally} tally
 */

/**
 * The place that the map shows: the selected folder, or the folder of the selected file.
 * @param {Selection} selection
 * @param {Part[]} parts What the selection holds.
 * @returns {Place}
 */
export function shownPlace(selection, parts) {
  const widened = { ...selection, path: folderOf(selection.path) };
  const inFolder = widened.path === selection.path ? parts : select(widened);
  const files = inFolder.flatMap((part) => fileParts(part, widened));
  return { name: widened.path, repository: selection.repository, path: widened.path, files, tally: tally(files) };
}

/**
 * @param {Part} part
 * @param {Selection} selection
 * @returns {FilePart[]}
 */
function fileParts({ commit }, selection) {
  /** @type {Map<number, number>} */
  const lost = new Map();
  for (const [path, , lines] of selectedLosses(commit, selection)) lost.set(path, (lost.get(path) ?? 0) + lines);
  return commit.files
    .filter(([path]) => isAt(selection.path, data.paths[path]))
    .map(([path, added]) => ({ commit, path: data.paths[path], added, lost: lost.get(path) ?? 0 }));
}

/** @param {Place} place */
export function isAllRepositories(place) {
  return hasManyRepositories && !place.repository;
}

/**
 * What lies one step inside a place. A folder that holds only another folder is stepped over.
 * @param {Place} place
 * @returns {Place[]}
 */
export function placesIn(place) {
  if (isAllRepositories(place)) {
    const groups = grouped(place.files, ({ commit }) => [data.repositories[commit.repository].name]);
    return [...groups].map(([name, files]) => ({ name, repository: name, path: place.path, files, tally: tally(files) }));
  }
  if (place.path && !place.path.endsWith("/")) return [];
  const groups = grouped(place.files, ({ path }) => [stepDown(place.path, path)]);
  return [...groups].map(([step, files]) => {
    const path = deepestCommonFolder(step, files);
    return { name: path.slice(place.path.length), repository: place.repository, path, files, tally: tally(files) };
  });
}

/**
 * The next folder on the way from `folder` to a file, or the file.
 * @param {string} folder
 * @param {string} file
 */
function stepDown(folder, file) {
  const slash = file.indexOf("/", folder.length);
  return slash < 0 ? file : file.slice(0, slash + 1);
}

/**
 * @param {string} start
 * @param {FilePart[]} files
 */
function deepestCommonFolder(start, files) {
  let folder = start;
  for (;;) {
    const next = stepDown(folder, files[0].path);
    if (!next.endsWith("/") || !files.every(({ path }) => path.startsWith(next))) return folder;
    folder = next;
  }
}

/**
 * The commit that wrote half of a place's lost lines or more, unless it is the only one there.
 * @param {Place} place
 */
export function mainLoser(place) {
  if (place.tally.commits < 2) return undefined;
  const byCommit = grouped(place.files, ({ commit, lost }) => (lost > 0 ? [commit] : []));
  const losers = [...byCommit].map(([commit, files]) => ({ commit, lost: tally(files).lost }));
  return losers.find(({ lost }) => 2 * lost >= place.tally.lost);
}
