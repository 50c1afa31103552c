// Reads the survival curves at a day, and names the commit that made them fall there.
/** @import { Curve, Fall } from "page/types" */
import { hashOf } from "page/address";
import { data, findCommit } from "page/data";
import { byId, element, fill, foreign } from "page/dom";
import { commitId, otherCommit } from "page/names";
import { capitalised, count, number, percent } from "page/words";

/** The pointer goes to the steepest fall within this many pixels. */
const REACH = 8;
/** The width of the chart in its own units. */
const WIDTH = 100;

export function watchSurvival() {
  const plot = document.querySelector("#survival svg[viewBox]");
  if (!(plot instanceof SVGSVGElement)) return;
  const lastDay = Math.max(...data.curves.map((curve) => curve.days.length)) - 1;
  const slider = /** @type {HTMLInputElement} */ (byId("day"));
  const cursor = plot.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
  cursor.classList.add("cursor");

  /** @param {number} day */
  function show(day) {
    slider.valueAsNumber = day;
    cursor.setAttribute("d", `M${(WIDTH * day) / lastDay} 0V100`);
    fill(byId("reading"), [element("b", {}, `Day ${day}`), ...data.curves.map((curve) => reading(curve, day))]);
  }

  slider.max = String(lastDay);
  slider.oninput = () => show(slider.valueAsNumber);
  byId("curves").onpointermove = byId("curves").onpointerdown = (event) => {
    const { a: scale, e: left } = plot.getScreenCTM() ?? new DOMMatrix();
    const daysInPixel = lastDay / WIDTH / scale;
    const day = Math.min(Math.max((event.clientX - left) * daysInPixel, 0), lastDay);
    show(steepestDay(Math.round(day - REACH * daysInPixel), Math.round(day + REACH * daysInPixel), lastDay));
  };
  byId("scrubber").hidden = false;
  show(steepestDay(0, lastDay, lastDay));
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} lastDay
 */
function steepestDay(from, to, lastDay) {
  let steepest = Math.max(from, 0);
  for (let day = steepest + 1; day <= Math.min(to, lastDay); day++) {
    if (fallOn(day) > fallOn(steepest)) steepest = day;
  }
  return steepest;
}

/** @param {number} day */
function fallOn(day) {
  return Math.max(...data.curves.map(({ days }) => (days[day] ? (days[day - 1]?.share ?? 1) - days[day].share : 0)));
}

/**
 * @param {Curve} curve
 * @param {number} day
 */
function reading(curve, day) {
  const name = element("span", { class: `writer ${curve.cohort}` }, capitalised(data.cohorts[curve.cohort]));
  const point = curve.days.at(day);
  if (!point) return element("p", {}, name, " No line is that old.");
  return element("p", {}, name, ` ${percent(point.share, 1)} still there.`, ...(point.fall ? reason(point.fall) : []));
}

/** @param {Fall} fall */
function reason({ lines, repository, by, taken, from }) {
  const origin = findCommit(from);
  return [
    ` ${count(lines, "line")} went that day, ${taken === lines ? "all" : number(taken)} to `,
    otherCommit(repository, by),
    ". Most of those came from ",
    origin ? element("a", { href: hashOf({ commit: from }) }, foreign(origin.subject)) : commitId(repository, from),
    ".",
  ];
}
