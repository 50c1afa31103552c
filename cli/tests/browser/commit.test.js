// An opened commit, and other people's text.
import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, becomes, click, open, text, texts } from "./browser.js";
import { COMMITS, forgeLink, idOn, totals } from "./shop.js";

test("every commit that lost lines opens to them, and names their remover", async (t) => {
  const page = await open(t, "shop");
  await click(page, "#rows .subject");
  const losers = COMMITS.filter(({ lost }) => lost > 0);
  const opened = await page.evaluate((count) => {
    return Array.from({ length: count }, () => {
      const [own, remover] = [".facts a", ".remover a"].map((link) => document.querySelector(`#opened ${link}`).href);
      const lines = document.querySelectorAll("#opened del").length;
      document.querySelector("#next").click();
      return `${own} ${lines} ${remover}`;
    });
  }, losers.length);
  const removerOf = ({ day, cohort }) => idOn(day + (cohort === "bots" ? 1 : 2.5));
  const expected = losers.map((commit) => `${forgeLink(commit.id)} ${commit.lost} ${forgeLink(removerOf(commit))}`);
  assert.deepEqual(opened.toSorted(), expected.toSorted());
});

test("a remover leads to all that it took", async (t) => {
  const page = await open(t, "shop", { hash: `#commit=${idOn(3).slice(0, 8)}` });
  await page.click("#opened .more");
  await page.waitForSelector("#opened:not([open])");
  await becomes(page, "#totals", totals(({ day }) => day === 3));
});

test("old stands beside new with the changed word marked, and every cut is marked", async (t) => {
  const page = await open(t, "edited");
  await click(page, "#rows .subject");
  assert.deepEqual(await texts(page, "#opened mark"), ["Down", "Nearest"]);
  const [old, current] = await page.$$eval(".two > *", (sides) => sides.map((side) => side.getBoundingClientRect().toJSON()));
  assert.ok(old.top === current.top && old.right <= current.left);

  assert.deepEqual(await texts(page, "#opened .cut"), ["… and 30 more lost lines in this place"]);
  const quoted = (await texts(page, "#opened del")).length;
  const onlyNamed = (await texts(page, "#opened .remover li")).length;
  assert.deepEqual([quoted + 30, onlyNamed], [51, 2]);
  assert.equal(await page.$(".remover:not(:has(.quote, li))"), null);
});

test("hostile text stays text", async (t) => {
  const hostile = process.env.REWORK_HOSTILE;
  const page = await open(t, "hostile", { viewport: PHONE });
  const isInert = async () => assert.equal(await page.$("img, a[href^='http://b']"), null);
  await page.type("#search", "CLAUDE onerror");
  await becomes(page, "#totals", "1 commit ");
  await click(page, "#areas a");
  await becomes(page, "#chosen", hostile.replaceAll("/", ""));
  await becomes(page, "#totals", "1 commit ");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await isInert();

  await click(page, "#rows .subject");
  for (const part of ["#rows .subject", "#opened h2", "#opened del", ".entry .subject"]) await becomes(page, part, hostile);
  assert.ok(!(await text(page, "main")).includes("\u202e"));
  await isInert();
});
