// An opened commit: what became of its lines, and who took them.
/** @import { Commit, Correction, Quote, Remover, Selection } from "page/types" */
import { hashOf } from "page/address";
import { data, hasManyRepositories, linesOf, lossesOf, quotes } from "page/data";
import { element, foreign } from "page/dom";
import { commitId, otherCommit, writer } from "page/names";
import { drawQuote } from "page/quote";
import { grouped, isAt, selectedLosses } from "page/select";
import { capitalised, count, dollars, number, percent, short, spokenDate } from "page/words";

const CORRECTIONS_SHOWN = 2;

/**
 * @param {Commit} commit
 * @param {Selection} selection What it selects comes first.
 */
export function drawCommit(commit, selection) {
  const own = quotes().commits[commit.id] ?? [];
  const removers = byInterest(commit, selection);
  const quoted = removers.filter((remover) => own.some(({ by }) => by === remover.by));
  const unquoted = removers.filter((remover) => !quoted.includes(remover));
  return [
    element("h2", { id: "opened-title" }, foreign(commit.subject)),
    facts(commit),
    element("p", { class: "lead" }, fate(commit)),
    commit.corrections && drawCorrections(commit, commit.corrections),
    commit.redoneBecause && element("p", { class: "notice" }, "Redone because: ", foreign(commit.redoneBecause)),
    ...quoted.map((remover) => drawRemover(commit, remover, own, selection)),
    unquoted.length > 0 && drawUnquoted(commit, unquoted, quoted.length > 0),
    drawFiles(commit),
    element("p", { class: "faint" }, "For every line, run ", element("code", {}, `git rework show ${short(commit.id)}`)),
  ];
}

/**
 * Those that took selected lines, then those that corrected it, then by lines.
 * @param {Commit} commit
 * @param {Selection} selection
 */
function byInterest(commit, selection) {
  const selected = new Set(selectedLosses(commit, selection));
  const correctors = new Set(commit.corrections?.map(({ by }) => by));
  const ranked = (commit.removers ?? []).map((remover) => ({
    remover,
    isSelected: Number(remover.losses.some((loss) => selected.has(loss))),
    isCorrector: Number(correctors.has(remover.by)),
    lines: linesOf(remover.losses),
  }));
  ranked.sort((a, b) => b.isSelected - a.isSelected || b.isCorrector - a.isCorrector || b.lines - a.lines);
  return ranked.map(({ remover }) => remover);
}

/**
 * What a selection must say to hold the commit.
 * @param {Commit} commit
 */
function stageOf({ stage }) {
  return stage === data.usualStage ? "" : stage;
}

/** @param {Commit} commit */
function facts(commit) {
  return element(
    "div",
    { class: "facts" },
    writer(commit),
    commit.models && foreign(commit.models.join(", ")),
    hasManyRepositories && foreign(data.repositories[commit.repository].name),
    commitId(commit.repository, commit.id),
    element("span", {}, `landed ${spokenDate(commit.landed)}`),
    commit.cost !== undefined && element("span", {}, `cost ${dollars(commit.cost)}`),
  );
}

/** @param {Commit} commit */
function fate({ stage, added, lost }) {
  const when = stage === "young" ? "so far, and is too young to count" : `within ${count(data.window, "day")}`;
  if (lost === 0) return `It lost none of its ${count(added, "line")} ${when}.`;
  return `It lost ${number(lost)} of its ${count(added, "line")} (${percent(lost, added)}) ${when}.`;
}

/** @param {Remover | Correction} event */
function when({ age, isLate }) {
  return `after ${age}${isLate ? " (too late to count)" : ""}`;
}

/**
 * Of many, all but the first are folded, so that the lines stay in sight.
 * @param {Commit} commit
 * @param {Correction[]} corrections
 */
function drawCorrections(commit, corrections) {
  const drawn = corrections.map((correction) => drawCorrection(commit, correction));
  const later = drawn.length > CORRECTIONS_SHOWN + 1 ? drawn.splice(CORRECTIONS_SHOWN) : [];
  const fold = later.length > 0 && element("details", {}, element("summary", {}, `${number(later.length)} more, later`), ...later);
  return element("div", { class: "notice" }, ...drawn, fold);
}

/**
 * @param {Commit} commit
 * @param {Correction} correction
 */
function drawCorrection(commit, correction) {
  return element(
    "p",
    {},
    element("b", {}, capitalised(correction.verb)),
    ` ${when(correction)} by `,
    otherCommit(commit.repository, correction.by),
    element("span", { class: "faint" }, ` (${correction.evidence})`),
  );
}

/**
 * As "12 lines to a fix, 3 to other work, after 2.0 days".
 * @param {Remover} remover
 */
function taking(remover) {
  const causes = [...grouped(remover.losses, ([, cause]) => [cause])].map(([cause, losses], position) => {
    const lines = linesOf(losses);
    return `${position === 0 ? count(lines, "line") : number(lines)} ${data.causes[cause].name}`;
  });
  return `${causes.join(", ")}, ${when(remover)}`;
}

/**
 * @param {Commit} commit
 * @param {Remover} remover
 * @param {Quote[]} all The commit's.
 * @param {Selection} selection
 */
function drawRemover(commit, remover, all, selection) {
  const own = all.filter(({ by }) => by === remover.by);
  own.sort((a, b) => Number(isAt(selection.path, b.path)) - Number(isAt(selection.path, a.path)));
  const elsewhere = own.reduce((left, quote) => left - quote.old.length - quote.moreLost, linesOf(remover.losses));
  const itsOthers = hashOf({ by: data.others[remover.by][0], stage: stageOf(commit) });
  return element(
    "section",
    { class: "remover" },
    element("h3", {}, taking(remover)),
    element("p", {}, otherCommit(commit.repository, remover.by), " ", !remover.isLate && element("a", { href: itsOthers, class: "more" }, "All that it took")),
    ...own.map(drawQuote),
    elsewhere > 0 && element("p", { class: "cut" }, `… and ${count(elsewhere, "more line")} in places that are not quoted`),
  );
}

/**
 * @param {Commit} commit
 * @param {Remover[]} removers
 * @param {boolean} hasQuotes
 */
function drawUnquoted(commit, removers, hasQuotes) {
  const items = removers.map((remover) => element("li", {}, `${taking(remover)}: `, otherCommit(commit.repository, remover.by)));
  return element(
    "section",
    { class: "remover" },
    element("h3", {}, hasQuotes ? "Other losses, not quoted" : "Where its lines went"),
    element("ul", {}, ...items),
    !hasQuotes && element("p", { class: "faint" }, whyUnquoted()),
  );
}

function whyUnquoted() {
  const { isComplete, commits } = quotes();
  if (!isComplete) return "The lines are not quoted, to keep this page small.";
  if (Object.keys(commits).length > 0) return "The lines could not be quoted.";
  return "The lines are not quoted, since the repository was not at hand when this page was made.";
}

/** @param {Commit} commit */
function drawFiles(commit) {
  const losses = grouped(lossesOf(commit), ([path]) => [path]);
  const files = commit.files.map(([path, added]) => ({ path: data.paths[path], added, lost: linesOf(losses.get(path) ?? []) }));
  const repository = hasManyRepositories ? data.repositories[commit.repository].name : "";
  const body = element("tbody", {});
  for (const { path, added, lost } of files.sort((a, b) => b.lost - a.lost || b.added - a.added)) {
    const link = element("a", { href: hashOf({ repository, path, stage: stageOf(commit) }) }, foreign(path));
    body.append(element("tr", {}, element("td", { class: "prose" }, link), figure("td", number(added)), figure("td", number(lost))));
  }
  const titles = element("thead", {}, element("tr", {}, element("th", {}, "File"), figure("th", "Lines"), figure("th", "Lost")));
  return element(
    "details",
    { class: "fold", open: !commit.removers && "" },
    element("summary", {}, `Its ${count(files.length, "file")}`),
    element("div", {}, element("table", {}, titles, body)),
  );
}

/**
 * @param {"td" | "th"} tag
 * @param {string} text
 */
function figure(tag, text) {
  return element(tag, { class: "figure" }, text);
}
