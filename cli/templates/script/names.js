// How commits and the values of facets are named, wherever they appear.
/** @import { Cohort, Commit, Facet } from "page/types" */
import { data } from "page/data";
import { element, foreign } from "page/dom";
import { FATES } from "page/select";
import { count, short, spokenMonth } from "page/words";

const STAGES = new Map([
  ["due", "in this digest"],
  ["measured", `followed for ${count(data.window, "day")}`],
  ["young", "too young, counted so far"],
]);

/**
 * @param {Facet} facet
 * @param {string} value
 * @returns {string}
 */
export function nameOf(facet, value) {
  switch (facet) {
    case "cohort":
      return Object.hasOwn(data.cohorts, value) ? data.cohorts[/** @type {Cohort} */ (value)] : value;
    case "month":
      return spokenMonth(value);
    case "cause":
      return data.causes.find(({ id }) => id === value)?.name ?? value;
    case "fate":
      return FATES.get(value)?.name ?? value;
    case "stage":
      return STAGES.get(value) ?? value;
    case "by":
      return `lost lines to ${short(value)}`;
    case "spot":
      return `mostly in ${value}`;
    default:
      return value;
  }
}

/**
 * A commit's id, linked to its page on the forge if there is one.
 * @param {number} repository
 * @param {string} id
 */
export function commitId(repository, id) {
  const code = element("code", {}, short(id));
  const start = data.repositories[repository].commitUrl;
  return start ? element("a", { href: start + id, rel: "noreferrer" }, code) : code;
}

/**
 * The id and the subject of a commit that removed lines or corrected something.
 * @param {number} repository
 * @param {number} position
 */
export function otherCommit(repository, position) {
  const [id, subject] = data.others[position];
  return element("span", {}, commitId(repository, id), " ", foreign(subject));
}

/**
 * Who wrote a commit: its agents, or that it has no marker.
 * @param {Commit} commit
 */
export function writer(commit) {
  const name = { agent: commit.agents?.join(", ") ?? "agent", unmarked: data.cohorts.unmarked, bots: "bot" };
  return element("span", { class: `writer ${commit.cohort}` }, foreign(name[commit.cohort]));
}
