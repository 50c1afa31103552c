// Pages of saved rows, many repositories, too many commits, a young repository and a digest.
import assert from "node:assert/strict";
import { test } from "node:test";

import { becomes, choose, click, open, text, texts } from "./browser.js";
import { forgeLink, idOn, totals } from "./shop.js";

test("saved rows give the same totals, and say why no line is quoted", async (t) => {
  const page = await open(t, "saved", { hash: `#commit=${idOn(3)}` });
  await becomes(page, "#totals", totals());
  assert.equal(await page.$eval("#opened .remover li a", (link) => link.href), forgeLink(idOn(5.5)));
  assert.match(await text(page, "#opened .remover"), /the repository was not at hand/);
});

test("the repository that differs comes first, and leads to its own figures", async (t) => {
  const page = await open(t, "many");
  assert.deepEqual(await texts(page, ".repository > span"), ["agents clearly lose more", "no clear difference"]);
  assert.equal((await page.$$(".repository .worse")).length, 1);
  const figures = await texts(page, ".repository:has(.worse) b");
  await click(page, ".repository > a");
  await becomes(page, "#totals", "122 commits");
  const verdict = await text(page, "#own-verdict");
  assert.ok(figures.length === 2 && figures.every((figure) => verdict.includes(figure)), verdict);

  await click(page, "#trail a");
  await becomes(page, "#totals", "244 commits");
  await choose(page, "area", "shop/pay docs/");
  await becomes(page, "#totals", totals(({ path }) => path.startsWith("docs/")));
});

test("a young repository says why it has no verdict and what to do, with no large figure", async (t) => {
  const page = await open(t, "young");
  assert.match(await text(page, "h1"), /^Too early/);
  assert.match(await text(page, ".answer .steps code"), /^git rework /);
  assert.equal(await page.$(".meter"), null);
  assert.match(await text(page, "#totals"), /^7 commits lost 200 of 260 lines .* within 3 days/);
  await click(page, "#hints a");
  assert.match(await text(page, "#totals"), /^3 commits lost 0 of 30 lines .* so far/);
});

test("a digest lists its own commits, with the others a click away", async (t) => {
  const page = await open(t, "digest");
  await becomes(page, "#totals", totals(({ day }) => day >= 53 && day < 60));
  await click(page, "#hints a");
  await becomes(page, "#totals", totals(({ day }) => day < 60));
});

test("of too many commits the newest are there to search, and the page says so", async (t) => {
  const page = await open(t, "crowded", { hash: '#q="copy 11."' });
  await becomes(page, "#totals", "1 commit ");
  // Old commits that the page points at are kept as well.
  assert.match(await text(page, "#hints"), /^This page holds 30,00\d of 30,010 commits/);
});
