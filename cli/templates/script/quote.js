// One hunk: lost lines beside what replaced them.
/** @import { Quote } from "page/types" */
/** @import { Side } from "page/align" */
import { align } from "page/align";
import { element, foreign } from "page/dom";
import { count } from "page/words";

/** @param {Quote} quote */
export function drawQuote(quote) {
  const hasNew = quote.new.length > 0;
  const sides = align(quote.old, quote.new).flatMap((pair) => [drawSide(pair.old, "del"), hasNew && drawSide(pair.new, "ins")]);
  const fate = quote.isDeleted ? "lines deleted" : "replaced by lines too unlike these to set beside them";
  return element(
    "figure",
    { class: "quote" },
    element("figcaption", {}, foreign(quote.path), !hasNew && element("span", { class: "faint" }, fate)),
    element("div", { class: hasNew ? "sides two" : "sides" }, ...sides),
    quote.moreLost > 0 && element("p", { class: "cut" }, `… and ${count(quote.moreLost, "more lost line")} in this place`),
  );
}

/**
 * @param {Side | undefined} side
 * @param {"del" | "ins"} tag
 */
function drawSide(side, tag) {
  if (!side) return element("div", { class: "blank" });
  const pieces = side.pieces.map(({ text, isChanged }) => (isChanged ? element("mark", {}, text) : text));
  return element(tag, { "data-line": String(side.number) }, element("code", {}, ...pieces));
}
