// The map of the code: area by lines written, colour by the share that was lost.
/** @import { HierarchyRectangularNode } from "d3-hierarchy" */
/** @import { Selection } from "page/types" */
/** @import { Place } from "page/places" */
import { hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import { changed, hashOf } from "page/address";
import { data, hasManyRepositories } from "page/data";
import { byId, element, fill, foreign } from "page/dom";
import { mainLoser, placesIn } from "page/places";
import { isAt } from "page/select";
import { count, number, percent, short } from "page/words";

/** Each darker colour starts at one of these shares. */
const STEPS = [0.02, 0.05, 0.1, 0.2, 0.4];
/** This and the next are in pixels. */
const TITLE_HEIGHT = 22;
const LEAST = { side: 3, labelWidth: 44, labelHeight: 20, figureHeight: 38, wrappedHeight: 54, groupWidth: 110, groupHeight: 70 };

/** @typedef {HierarchyRectangularNode<Place>} Area */

/**
 * @param {Selection} selection
 * @param {Place} shown
 */
export function drawMap(selection, shown) {
  const frame = byId("areas");
  fill(byId("trail"), trail(selection));
  describe(shown);
  frame.onmouseleave = () => describe(shown);
  const size = { width: frame.clientWidth, height: frame.clientHeight };
  const areas = layOut(shown, size).filter((area) => fits(area, LEAST.side, LEAST.side));
  fill(frame, areas.map((area) => drawArea(area, size, selection)));
}

export function drawScale() {
  const swatches = [0, ...STEPS].map((start, step) => element("span", { class: `heat${step}` }, `${start * 100}%`));
  fill(byId("scale"), swatches);
}

/**
 * The places inside `shown`, and where there is room those inside them.
 * @param {Place} shown
 * @param {{ width: number, height: number }} size
 * @returns {Area[]}
 */
function layOut(shown, { width, height }) {
  const tiling = /** @type {typeof treemap<Place>} */ (treemap)().size([width, height]).tile(treemapSquarify.ratio(1.3)).round(true);
  tiling.paddingInner((area) => (area.depth === 0 ? 3 : 1)).paddingTop((area) => (area.depth === 1 ? TITLE_HEIGHT : 0));
  /** @type {Map<Place, Place[]>} */
  const opened = new Map([[shown, placesIn(shown)]]);
  for (const area of tiling(weighed(shown, opened)).children ?? []) {
    if (fits(area, LEAST.groupWidth, LEAST.groupHeight)) opened.set(area.data, placesIn(area.data));
  }
  return tiling(weighed(shown, opened)).descendants().slice(1);
}

/**
 * @param {Place} shown
 * @param {Map<Place, Place[]>} opened
 */
function weighed(shown, opened) {
  return hierarchy(shown, (place) => opened.get(place))
    .sum((place) => (opened.get(place)?.length ? 0 : place.tally.added))
    .sort((a, b) => b.data.tally.added - a.data.tally.added);
}

/**
 * @param {Area} area
 * @param {number} width
 * @param {number} height
 */
function fits(area, width, height) {
  return area.x1 - area.x0 >= width && area.y1 - area.y0 >= height;
}

/**
 * @param {Area} area
 * @param {{ width: number, height: number }} size
 * @param {Selection} selection
 */
function drawArea(area, size, selection) {
  const { name, repository, path, tally } = area.data;
  const hasLabel = fits(area, LEAST.labelWidth, LEAST.labelHeight);
  const heat = STEPS.filter((start) => tally.lost >= start * tally.added).length;
  const share = percent(tally.lost, tally.added);
  const drawn = element(
    "a",
    {
      href: changed(selection, { repository, path }),
      class: `${area.children ? "group" : `heat${heat}`} ${isAt(selection.path, path) ? "" : "aside"}`,
      "aria-label": `${name}, ${share} lost`,
      "data-key": `area ${repository} ${path}`,
      // The list of folders reaches the others by keyboard.
      tabindex: !(area.depth === 1 && hasLabel) && "-1",
    },
    hasLabel && element("b", { class: !area.children && fits(area, 0, LEAST.wrappedHeight) && "wrapped" }, breakable(name)),
    fits(area, LEAST.labelWidth, LEAST.figureHeight) && element("span", {}, share),
  );
  // In percent, so that it scales to paper.
  drawn.style.left = `${(100 * area.x0) / size.width}%`;
  drawn.style.top = `${(100 * area.y0) / size.height}%`;
  drawn.style.width = `${(100 * (area.x1 - area.x0)) / size.width}%`;
  drawn.style.height = `${(100 * (area.y1 - area.y0)) / size.height}%`;
  drawn.onmouseenter = drawn.onfocus = () => describe(area.data);
  return drawn;
}

/**
 * A name that may wrap where its words part.
 * @param {string} name
 */
function breakable(name) {
  return element("bdi", {}, ...name.split(/(?<=[./_+])|(?<=[a-z])(?=[A-Z])/).flatMap((word) => [word, element("wbr", {})]));
}

/** @param {Place} place */
function describe(place) {
  const { commits, added, lost } = place.tally;
  const name = [place.repository, place.path].filter(Boolean).join(" / ") || "All folders";
  const loser = mainLoser(place);
  fill(byId("place"), [
    element("b", {}, foreign(name), ":"),
    ` ${count(commits, "commit")} lost ${number(lost)} of ${count(added, "line")} (${percent(lost, added)}).`,
    loser &&
      element(
        "span",
        {},
        " One commit, ",
        element("a", { href: hashOf({ commit: loser.commit.id }) }, element("code", {}, short(loser.commit.id))),
        `, wrote ${number(loser.lost)} of the lost lines.`,
      ),
  ]);
}

/**
 * The way back up from the selected place.
 * @param {Selection} selection
 */
function trail(selection) {
  const top = hasManyRepositories ? "All repositories" : data.repositories[0].name;
  const steps = [{ name: top, repository: "", path: "" }];
  const { repository } = selection;
  if (repository && hasManyRepositories) steps.push({ name: repository, repository, path: "" });
  let path = "";
  for (const name of selection.path.match(/[^/]+\/?/g) ?? []) {
    path += name;
    steps.push({ name: name.replace(/\/$/, ""), repository, path });
  }
  return steps.map(({ name, ...place }, position) =>
    position === steps.length - 1
      ? element("b", {}, foreign(name))
      : element("a", { href: changed(selection, place) }, foreign(name)),
  );
}
