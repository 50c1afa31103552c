// Says what is selected and what it adds up to.
/** @import { Part, Selection } from "page/types" */
import { FACETS, changed, hashOf } from "page/address";
import { correctionOf, data } from "page/data";
import { byId, element, fill, foreign } from "page/dom";
import { choosing } from "page/facets";
import { nameOf } from "page/names";
import { termsOf } from "page/search";
import { select, tally } from "page/select";
import { count, dollars, number, percent } from "page/words";

/**
 * @param {Selection} selection
 * @param {Part[]} parts What the selection holds.
 */
export function drawTotals(selection, parts) {
  fill(byId("chosen"), chips(selection));
  const others = otherStage(selection);
  const nothing = others ? ["Only commits of another age match: ", others, "."] : ["No commit matches."];
  fill(byId("totals"), parts.length > 0 ? totals(selection, parts) : nothing);
  fill(byId("hints"), [leftOut(), parts.length > 0 && others, cohortWord(selection)]);

  const repository = data.repositories.find(({ name }) => name === selection.repository);
  const verdict = byId("own-verdict");
  verdict.hidden = !repository?.verdict;
  fill(verdict, [element("b", {}, "In ", foreign(selection.repository), ": "), repository?.verdict]);
}

/** @param {Selection} selection */
function chips(selection) {
  const chosen = FACETS.filter((facet) => selection[facet]).map((facet) => {
    const name = nameOf(facet, selection[facet]);
    const attributes = { href: changed(selection, choosing(facet, "")), class: "chip", "aria-label": `Remove ${name}` };
    return element("a", attributes, foreign(name));
  });
  const isNarrowed = chosen.length > 0 || selection.q !== "";
  return [...chosen, isNarrowed && element("a", { href: hashOf({ sort: selection.sort }) }, "Clear")];
}

/**
 * @param {Selection} selection
 * @param {Part[]} parts
 */
function totals(selection, parts) {
  const { commits, added, lost } = tally(parts);
  const isYoung = (selection.stage || data.usualStage) === "young";
  const qualifiers = [
    selection.path && (/[/*]$/.test(selection.path) ? "in this folder" : "in this file"),
    selection.cause && nameOf("cause", selection.cause),
    selection.by && "to that commit",
    isYoung ? "so far" : `within ${count(data.window, "day")}`,
  ];
  const corrected = parts.filter(({ commit }) => correctionOf(commit)).length;
  const corrections = `${number(corrected)} needed a fix or a revert`;
  return [
    element("a", { href: "#commits" }, element("b", {}, count(commits, "commit"))),
    bots(parts),
    ` lost ${number(lost)} of ${count(added, "line")} (${percent(lost, added)}) ${qualifiers.filter(Boolean).join(" ")}. `,
    corrected > 0 && element("span", {}, element("a", { href: changed(selection, { fate: "corrected" }) }, corrections), "."),
    corrected === 0 && data.knowsCorrections && "None needed a fix or a revert.",
    cost(parts),
  ];
}

/** @param {Part[]} parts */
function cost(parts) {
  const costs = parts.flatMap(({ commit }) => commit.cost ?? []);
  const sum = costs.reduce((sum, cost) => sum + cost, 0);
  return costs.length > 0 && ` The ${number(costs.length)} with a known cost came to ${dollars(sum)}.`;
}

/**
 * Explains why there are more commits here than in the answer.
 * @param {Part[]} parts
 */
function bots(parts) {
  const found = parts.filter(({ commit }) => commit.cohort === "bots").length;
  return found > 0 && found < parts.length && ` (${number(found)} by bots)`;
}

function leftOut() {
  const held = data.commits.length;
  const text = `This page holds ${number(held)} of ${count(held + data.leftOut, "commit")}: the oldest are left out. `;
  return data.leftOut > 0 && element("span", { class: "caution" }, text);
}

/**
 * Tells of commits that match but for their age, lest they seem missing.
 * @param {Selection} selection
 */
function otherStage(selection) {
  const shown = selection.stage || data.usualStage;
  const stage = shown === "measured" ? "young" : "measured";
  const found = select({ ...selection, stage }).length;
  const text = `see the ${count(found, "commit")} ${stage === "young" ? "too young to count" : nameOf("stage", stage)}`;
  return found > 0 && element("a", { href: changed(selection, choosing("stage", stage)), "data-key": "stage" }, text);
}

/** @param {Selection} selection */
function cohortWord(selection) {
  const term = termsOf(selection.q).find(({ cohort }) => cohort);
  return term && element("span", {}, `“${term.text}” selects who wrote a commit. Put it in quotes to find the word.`);
}
