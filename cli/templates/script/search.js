// What the words in the search box find.
/** @import { Cohort, Commit } from "page/types" */
import { data, hasManyRepositories } from "page/data";

/** @type {Map<string, Cohort>} */
const COHORT_WORDS = new Map([
  ["agent", "agent"],
  ["agents", "agent"],
  ["unmarked", "unmarked"],
  ["bot", "bots"],
  ["bots", "bots"],
]);

/** @typedef {{ text: string, cohort: Cohort | undefined }} Term */

/**
 * Words, and phrases in quotes. A cohort's name means that cohort, unless it is quoted.
 * @param {string} query
 * @returns {Term[]}
 */
export function termsOf(query) {
  const found = query.toLowerCase().matchAll(/["“”]([^"“”]+)["“”]?|[^\s"“”]+/g);
  return [...found].map(([word, phrase]) => ({ text: phrase ?? word, cohort: COHORT_WORDS.get(word) }));
}

/**
 * A test that a commit passes if every term finds it.
 * @param {string} query
 * @returns {(commit: Commit) => boolean}
 */
export function searchFor(query) {
  const tests = termsOf(query).map(testOf);
  return (commit) => tests.every((test) => test(commit));
}

/**
 * @param {Term} term
 * @returns {(commit: Commit) => boolean}
 */
function testOf({ text, cohort }) {
  if (cohort) return (commit) => commit.cohort === cohort;
  const isInPath = data.paths.map((path) => path.toLowerCase().includes(text));
  const isId = /^[0-9a-f]{6,}$/.test(text);
  return (commit) =>
    wordsOf(commit).includes(text) ||
    commit.files.some(([path]) => isInPath[path]) ||
    (isId && idsOf(commit).some((id) => id.startsWith(text)));
}

/** @param {Commit} commit */
function wordsOf(commit) {
  const repository = hasManyRepositories ? data.repositories[commit.repository].name : "";
  return `${commit.subject}\n${commit.agents ?? ""}\n${commit.models ?? ""}\n${repository}`.toLowerCase();
}

/**
 * Its own, and those of the commits that took its lines or corrected it.
 * @param {Commit} commit
 */
function idsOf(commit) {
  const others = [...(commit.removers ?? []), ...(commit.corrections ?? [])];
  return [commit.id, ...others.map(({ by }) => data.others[by][0])];
}

/**
 * The path that a search found a commit by, where its subject does not show why it is listed.
 * @param {Commit} commit
 * @param {Term[]} terms
 */
export function pathFound(commit, terms) {
  const term = terms.find(({ text, cohort }) => !cohort && !wordsOf(commit).includes(text));
  return term && commit.files.map(([path]) => data.paths[path]).find((path) => path.toLowerCase().includes(term.text));
}
