// The selected commits, a page at a time.
/** @import { Part, Selection } from "page/types" */
import { changed, hashOf } from "page/address";
import { correctionOf, data, hasManyRepositories } from "page/data";
import { byId, element, fill, foreign } from "page/dom";
import { commitId, writer } from "page/names";
import { pathFound, termsOf } from "page/search";
import { number, percent, spokenDate } from "page/words";

const FIRST_ROWS = 15;
const MORE_ROWS = 50;
const USUAL_SORT = "lost";

/** @type {{ id: string, title: string, key: (part: Part) => number }[]} */
const COLUMNS = [
  { id: "landed", title: "Landed", key: (part) => part.commit.landed },
  { id: "lines", title: "Lines", key: (part) => part.added },
  { id: "lost", title: "Lost", key: (part) => part.lost },
  { id: "share", title: "Share lost", key: (part) => part.lost / part.added },
];

/**
 * A sort names a column, to start with its largest, or adds `-up` to start with its smallest.
 * @param {Selection} selection
 */
function orderOf(selection) {
  const [id, direction] = (selection.sort || USUAL_SORT).split("-");
  return { column: COLUMNS.find((column) => column.id === id) ?? COLUMNS[0], isUp: direction === "up" };
}

/**
 * @param {Selection} selection
 * @param {Part[]} parts
 */
export function sorted(selection, parts) {
  const { column, isUp } = orderOf(selection);
  return parts.toSorted((a, b) => (column.key(b) - column.key(a)) * (isUp ? -1 : 1) || b.added - a.added);
}

/**
 * Draws the titles, and empties the table.
 * @param {Selection} selection
 */
export function startTable(selection) {
  const order = orderOf(selection);
  const titles = COLUMNS.map((column) => {
    const isSorted = column === order.column;
    const sort = isSorted && !order.isUp ? `${column.id}-up` : column.id;
    const link = element("a", { href: changed(selection, { sort }), "data-key": `sort ${column.id}` }, column.title);
    return element("th", { scope: "col", class: "figure", "aria-sort": isSorted && (order.isUp ? "ascending" : "descending") }, link);
  });
  fill(byId("titles"), [element("th", { scope: "col" }, "Commit"), ...titles]);
  fill(byId("rows"), []);
}

/** How many rows to ask for next. */
export function moreRows() {
  return byId("rows").childElementCount + MORE_ROWS;
}

/**
 * Adds or removes rows at the end, until there are as many as the address asks for.
 * @param {Selection} selection
 * @param {Part[]} parts In order.
 */
export function drawRows(selection, parts) {
  const body = byId("rows");
  const wanted = Math.min(Math.max(Number.parseInt(selection.rows) || 0, FIRST_ROWS), parts.length);
  const terms = termsOf(selection.q);
  while (body.childElementCount > wanted) body.lastElementChild?.remove();
  for (const part of parts.slice(body.childElementCount, wanted)) body.append(drawRow(part, pathFound(part.commit, terms)));
  byId("more").hidden = wanted === parts.length;
  byId("shown").textContent = `${number(wanted)} of ${number(parts.length)} shown`;
  byId("commits").hidden = parts.length === 0;
}

/**
 * @param {Part} part
 * @param {string | undefined} path The file that the search found.
 */
function drawRow({ commit, added, lost }, path) {
  const correction = correctionOf(commit);
  const share = element("td", { class: `figure share ${commit.cohort}` }, percent(lost, added));
  share.style.setProperty("--length", `${(100 * lost) / added}%`);
  const facts = element(
    "div",
    { class: "facts" },
    writer(commit),
    hasManyRepositories && foreign(data.repositories[commit.repository].name),
    commitId(commit.repository, commit.id),
    correction && element("span", { class: "corrected" }, `${correction.verb} after ${correction.age}`),
    path && foreign(path),
  );
  const subject = element("a", { href: hashOf({ commit: commit.id }), class: "subject" }, foreign(commit.subject || "(no subject)"));
  return element(
    "tr",
    {},
    element("td", { class: "prose" }, subject, facts),
    element("td", { class: "figure faint" }, spokenDate(commit.landed)),
    element("td", { class: "figure" }, number(added)),
    element("td", { class: "figure" }, number(lost)),
    share,
  );
}
