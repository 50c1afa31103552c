// The filters, the address and Back. These run in Firefox too.
import assert from "node:assert/strict";
import { test } from "node:test";

import { addressOf, back, becomes, choose, click, isInView, open, text, texts } from "./browser.js";
import { totals } from "./shop.js";

const isAgent = ({ cohort }) => cohort === "agent";
const isBilling = ({ path }) => path.startsWith("src/billing/");

test("each filter gives the totals of its commits", async (t) => {
  const page = await open(t, "shop");
  const filters = [
    ["cohort", "agent", isAgent],
    ["cohort", "bots", ({ cohort }) => cohort === "bots"],
    ["agent", "claude", isAgent],
    ["month", "2025-02", ({ month }) => month === "2025-02"],
    ["path", "docs/", ({ path }) => path.startsWith("docs/")],
    ["cause", "fix", ({ isFixed, lost }) => isFixed && lost > 0],
    ["fate", "intact", ({ lost }) => lost === 0],
  ];
  for (const [facet, value, holds] of filters) {
    await becomes(page, "#totals", totals());
    await choose(page, facet, value);
    await becomes(page, "#totals", totals(holds));
    await click(page, "#chosen .chip");
  }
});

test("filters combine, and Back undoes one at a time", async (t) => {
  const page = await open(t, "shop");
  await choose(page, "cohort", "agent");
  await choose(page, "month", "2025-03");
  await becomes(page, "#totals", totals((commit) => isAgent(commit) && commit.month === "2025-03"));
  assert.deepEqual(new Set(await texts(page, "#rows .writer")), new Set(["claude"]));
  await back(page);
  await becomes(page, "#totals", totals(isAgent));
  await back(page);
  await becomes(page, "#totals", totals());
});

test("a search takes several words, paths and cohorts, and is one step back", async (t) => {
  const page = await open(t, "shop");
  await page.type("#search", "BILLING/a ", { delay: 40 });
  await becomes(page, "#totals", totals(isBilling));
  await page.type("#search", "agent");
  await becomes(page, "#totals", totals((commit) => isAgent(commit) && isBilling(commit)));
  await back(page);
  await becomes(page, "#totals", totals());
  assert.equal(await page.$eval("#search", (box) => box.value), "");
});

test("Back from another page finds the same rows", async (t) => {
  const page = await open(t, "shop");
  await page.type("#search", "billing");
  await becomes(page, "#totals", totals(isBilling));
  await choose(page, "sort", "lines");
  await click(page, "#more");
  const rows = await texts(page, "#rows tr");
  assert.equal(rows.length, 40);

  await page.goto(addressOf("elsewhere"));
  await page.evaluate(() => void setTimeout(() => history.back()));
  await page.waitForSelector("#rows tr");
  assert.deepEqual(await texts(page, "#rows tr"), rows);
  assert.equal(await page.$eval("#search", (box) => box.value), "billing");
});

test("a shared link opens at its selection", async (t) => {
  const page = await open(t, "shop", { hash: "#path=src/billing/&cohort=agent" });
  await becomes(page, "#totals", totals((commit) => isAgent(commit) && isBilling(commit)));
  assert.ok(await isInView(page, "#totals"));
});

test("Back closes a commit and keeps the selection", async (t) => {
  const page = await open(t, "shop", { hash: "#cohort=agent" });
  await click(page, "#rows .subject");
  await page.waitForSelector("#opened[open]");
  await page.click("#next");
  await back(page);
  await page.waitForSelector("#opened:not([open])");
  assert.ok((await text(page, "#totals")).startsWith(totals(isAgent)));
});

test("a commit that is too young is found, and not counted", async (t) => {
  const page = await open(t, "shop", { hash: "#q=notes" });
  await becomes(page, "#totals", "Only commits of another age match");
  await click(page, "#totals a");
  await becomes(page, "#totals", "1 commit lost 0 of 1 line (0.0%) so far");
});

test("an address that names nothing says so, and can be cleared", async (t) => {
  const page = await open(t, "shop", { hash: "#cohort=constructor&month=%&sort=x&rows=-4&path=nowhere/" });
  await becomes(page, "#totals", "No commit matches.");
  await click(page, "#chosen a:last-child");
  await becomes(page, "#totals", totals());
});
