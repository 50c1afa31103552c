// Turns clicks and typing into addresses, and draws the page that the address asks for.
/** @import { Part } from "page/types" */
import { amend, changed, current, go, hashOf, onChange, parse } from "page/address";
import { drawDialog, openCommit, watchDialog } from "page/dialog";
import { byId, keepingFocus } from "page/dom";
import { drawFacets } from "page/facets";
import { drawMap, drawScale } from "page/map";
import { shownPlace } from "page/places";
import { select } from "page/select";
import { watchSurvival } from "page/survival";
import { drawRows, moreRows, sorted, startTable } from "page/table";
import { drawTotals } from "page/totals";

const TYPING = "typing";
const TYPING_PAUSE_MS = 120;
const PHONE = matchMedia("(max-width: 56rem)");

const explorer = byId("explore");
const search = /** @type {HTMLInputElement} */ (byId("search"));

/** @type {{ hash: string, parts: Part[], redrawMap: () => void }} */
let drawn = { hash: "", parts: [], redrawMap: () => {} };

function draw() {
  const selection = current();
  const hash = changed(selection, {});
  // Opening a commit and showing more leave the rows, and so the focus, where they are.
  if (hash !== drawn.hash) {
    const parts = sorted(selection, select(selection));
    const shown = shownPlace(selection, parts);
    drawn = { hash, parts, redrawMap: () => drawMap(selection, shown) };
    byId("map").hidden = shown.files.length === 0;
    keepingFocus(() => {
      drawTotals(selection, parts);
      drawFacets(selection, parts, shown);
      drawn.redrawMap();
      startTable(selection);
    });
  }
  if (search.value !== selection.q) search.value = selection.q;
  drawRows(selection, drawn.parts);
  drawDialog(selection, drawn.parts);
}

/** @param {HTMLElement} part */
function reveal(part) {
  part.scrollIntoView();
  part.focus({ preventScroll: true });
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const hash = link.getAttribute("href") ?? "";
  const part = hash.length > 1 && document.getElementById(hash.slice(1));
  const { commit } = parse(hash);
  if (part) {
    reveal(part);
  } else if (commit) {
    openCommit(commit);
  } else {
    // From far down a list, what changed would be out of sight. A keyboard must keep its place.
    const leadsAway = event.detail > 0 && link.closest("#facets, #chosen, #totals");
    const isInside = explorer.contains(link);
    go(hash);
    const results = byId("results");
    if (!isInside) reveal(explorer);
    else if (leadsAway && results.getBoundingClientRect().top < 0) results.scrollIntoView();
  }
}

function watchSearch() {
  let timer = 0;
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // A whole search is one step back, and not one for each letter.
      const hash = changed(current(), { q: search.value });
      if (history.state === TYPING) amend(hash);
      else go(hash, TYPING);
    }, TYPING_PAUSE_MS);
  };
}

function showMore() {
  const rows = byId("rows");
  const before = rows.childElementCount;
  amend(hashOf({ ...current(), rows: String(moreRows()) }));
  rows.children[before].querySelector("a")?.focus();
}

function watchWidth() {
  let width = explorer.clientWidth;
  new ResizeObserver(() => {
    if (explorer.clientWidth !== width) keepingFocus(drawn.redrawMap);
    width = explorer.clientWidth;
  }).observe(explorer);
  PHONE.onchange = foldFilters;
}

function foldFilters() {
  byId("filters").toggleAttribute("open", !PHONE.matches);
}

/** After Back or a reload the browser knows better where the reader was. */
function isFirstVisit() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return arrival?.type === "navigate";
}

byId("explorer").hidden = false;
foldFilters();
drawScale();
draw();
onChange(draw);
document.addEventListener("click", followLink);
byId("more").onclick = showMore;
watchSearch();
watchDialog();
watchWidth();
watchSurvival();
if (drawn.hash !== "#" && isFirstVisit()) explorer.scrollIntoView();
