// The commits of `even_team` in cli/tests/cli/histories.rs, worked out from its recipe and not by the product.
import { readFileSync } from "node:fs";
import path from "node:path";

const DAY_ZERO = 1_735_732_800;
const DAY = 86_400;
const FOLDERS = ["src/billing/", "src/search/", "docs/"];
const EXTENSIONS = ["py", "rs", "md"];

const log = readFileSync(path.join(process.env.REWORK_PAGES, "shop.log"), "utf8");
const ids = new Map(log.split("\n").map((line) => line.split(" ")));

export function idOn(day) {
  return ids.get(String(DAY_ZERO + day * DAY));
}

export function forgeLink(id) {
  return `https://example.com/shop/pay/commit/${id}`;
}

const written = Array.from({ length: 120 }, (_, day) => ({
  day,
  cohort: day % 2 === 1 ? "agent" : "unmarked",
  path: `${FOLDERS[day % 3]}a${day}.${EXTENSIONS[day % 3]}`,
  added: day === 0 ? 80 : 20 + (day % 7),
  lost: ((day * day) % 11) % 5,
  isFixed: day % 5 === 0,
}));
const bumps = [122, 123].map((day) => ({ day, cohort: "bots", path: "deps.toml", added: 1, lost: 123 - day }));

export const COMMITS = [...written, ...bumps].map((commit) => ({
  ...commit,
  id: idOn(commit.day),
  month: new Date((DAY_ZERO + commit.day * DAY) * 1000).toISOString().slice(0, 7),
}));

/** How the totals start for the commits that `holds` takes. */
export function totals(holds = () => true) {
  const commits = COMMITS.filter(holds);
  const sum = (field) => commits.reduce((sum, commit) => sum + commit[field], 0).toLocaleString("en");
  const bots = commits.filter(({ cohort }) => cohort === "bots").length;
  const ofThose = bots > 0 && bots < commits.length ? ` (${bots} by bots)` : "";
  return `${commits.length} commit${commits.length === 1 ? "" : "s"}${ofThose} lost ${sum("lost")} of ${sum("added")} line`;
}
