// The lists beside the map. Each splits the selection one way, and a click on a line narrows it.
/** @import { Facet, Part, Selection, Tally } from "page/types" */
/** @import { Place } from "page/places" */
import { changed } from "page/address";
import { data, hasManyRepositories, linesOf } from "page/data";
import { byId, element, fill, foreign } from "page/dom";
import { nameOf } from "page/names";
import { isAllRepositories, placesIn } from "page/places";
import { FATES, VALUES, grouped, select, selectedLosses, tally } from "page/select";
import { FEW_COMMITS, count, number, percent } from "page/words";

/** The lines of a list that show before it is unfolded. */
const SHORT_LIST = 7;

/**
 * @typedef {object} Choice
 * @property {string} value
 * @property {string} name
 * @property {Tally} tally
 */

/**
 * @typedef {object} List
 * @property {Facet} facet
 * @property {string} title
 * @property {Choice[]} choices
 */

/** @type {Set<Facet>} */
const unfolded = new Set();

/**
 * @param {Selection} selection
 * @param {Part[]} parts What the selection holds.
 * @param {Place} shown What the map shows.
 */
export function drawFacets(selection, parts, shown) {
  /** @type {List[]} */
  const lists = [
    { facet: "cohort", title: "Written by", choices: inOrder(choicesOf("cohort", selection, parts), ["agent", "unmarked", "bots"]) },
    { facet: "repository", title: "Repository", choices: hasManyRepositories ? choicesOf("repository", selection, parts) : [] },
    { facet: "path", title: "Folder or file", choices: places(shown) },
    { facet: "fate", title: "What happened", choices: inOrder(choicesOf("fate", selection, parts), [...FATES.keys()]) },
    { facet: "cause", title: "Lines lost", choices: causes(selection, parts) },
    { facet: "month", title: "Landed in", choices: choicesOf("month", selection, parts).sort((a, b) => b.value.localeCompare(a.value)) },
    { facet: "agent", title: "Agent", choices: choicesOf("agent", selection, parts) },
    { facet: "model", title: "Model", choices: choicesOf("model", selection, parts) },
  ];
  fill(byId("facets"), lists.map((list) => list.choices.length > 0 && drawList(list, selection)));
}

/**
 * A facet's values, those of most commits first. Its own choice is set aside, so that the others stay in reach.
 * @param {keyof typeof VALUES} facet
 * @param {Selection} selection
 * @param {Part[]} parts
 * @returns {Choice[]}
 */
function choicesOf(facet, selection, parts) {
  const all = selection[facet] ? select({ ...selection, ...choosing(facet, "") }) : parts;
  const groups = grouped(all, ({ commit }) => VALUES[facet](commit));
  const choices = [...groups].map(([value, members]) => ({ value, name: nameOf(facet, value), tally: tally(members) }));
  return choices.sort((a, b) => b.tally.commits - a.tally.commits);
}

/**
 * @param {Facet} facet
 * @param {string} value
 * @returns {Partial<Selection>}
 */
export function choosing(facet, value) {
  if (facet === "stage" && value === data.usualStage) return { stage: "" };
  // A path means nothing in another repository.
  return facet === "repository" ? { repository: value, path: "", spot: "" } : { [facet]: value };
}

/**
 * @param {Choice[]} choices
 * @param {string[]} values
 */
function inOrder(choices, values) {
  return choices.sort((a, b) => values.indexOf(a.value) - values.indexOf(b.value));
}

/**
 * Those that lost most lines first.
 * @param {Place} shown
 * @returns {Choice[]}
 */
function places(shown) {
  const inside = isAllRepositories(shown) ? [] : placesIn(shown);
  return inside.map(({ path, name, tally }) => ({ value: path, name, tally })).sort((a, b) => b.tally.lost - a.tally.lost);
}

/**
 * @param {Selection} selection
 * @param {Part[]} parts
 * @returns {Choice[]}
 */
function causes(selection, parts) {
  const anyCause = { ...selection, cause: "" };
  const losses = (selection.cause ? select(anyCause) : parts).flatMap(({ commit }) =>
    selectedLosses(commit, anyCause).map((loss) => ({ commit, loss })),
  );
  const choices = [...grouped(losses, ({ loss: [, cause] }) => [data.causes[cause]])].map(([cause, members]) => {
    const commits = new Set(members.map(({ commit }) => commit)).size;
    return { value: cause.id, name: cause.name, tally: { commits, added: 0, lost: linesOf(members.map(({ loss }) => loss)) } };
  });
  return choices.sort((a, b) => b.tally.lost - a.tally.lost);
}

/**
 * @param {List} list
 * @param {Selection} selection
 * @returns {HTMLElement}
 */
function drawList(list, selection) {
  const { facet, title, choices } = list;
  const isWhole = unfolded.has(facet) || choices.length <= SHORT_LIST + 1;
  const listed = choices.filter(({ value }, position) => isWhole || position < SHORT_LIST || value === selection[facet]);
  const longest = listed.reduce((most, choice) => Math.max(most, barOf(facet, choice.tally)), 0);
  const unfold = element("button", { type: "button", class: "plain" }, `All ${number(choices.length)}`);
  const drawn = element(
    "div",
    { class: "facet", "data-facet": facet, role: "group", "aria-label": title },
    element("div", { class: "titles" }, element("b", {}, title), element("span", {}, "commits"), element("span", {}, facet === "cause" ? "lines" : "lost")),
  );
  for (const choice of listed) drawn.append(drawChoice(facet, choice, longest, selection));
  if (!isWhole) drawn.append(unfold);
  unfold.onclick = () => {
    unfolded.add(facet);
    const whole = drawList(list, selection);
    drawn.replaceWith(whole);
    whole.querySelectorAll("a")[SHORT_LIST].focus();
  };
  return drawn;
}

/**
 * What a line's bar measures. A share from a few commits gets none.
 * @param {Facet} facet
 * @param {Tally} tally
 */
function barOf(facet, { commits, added, lost }) {
  if (facet === "cause") return lost;
  return commits < FEW_COMMITS ? 0 : lost / added;
}

/**
 * @param {Facet} facet
 * @param {Choice} choice
 * @param {number} longest
 * @param {Selection} selection
 */
function drawChoice(facet, { value, name, tally }, longest, selection) {
  const isChosen = selection[facet] === value;
  const figure = facet === "cause" ? number(tally.lost) : percent(tally.lost, tally.added);
  const drawn = element(
    "a",
    {
      href: changed(selection, choosing(facet, isChosen ? "" : value)),
      class: facet === "cohort" && value,
      title: `${name}: ${count(tally.commits, "commit")} lost ${count(tally.lost, "line")}`,
      "aria-current": isChosen && "true",
      "data-key": `${facet} ${value}`,
    },
    foreign(name),
    element("span", { class: "faint" }, number(tally.commits)),
    element("span", { class: tally.commits < FEW_COMMITS && "faint" }, figure),
  );
  drawn.style.setProperty("--length", `${longest > 0 ? (100 * barOf(facet, tally)) / longest : 0}%`);
  return drawn;
}
