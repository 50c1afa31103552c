// From the answer to the commits: by mouse, by keyboard and on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, becomes, choose, click, isInView, open, text, texts } from "./browser.js";
import { COMMITS, forgeLink, idOn, totals } from "./shop.js";

test("the large figures are those of the sentence beside them", async (t) => {
  const page = await open(t, "shop");
  const lead = await text(page, ".lead");
  const figures = await texts(page, "#headline b");
  assert.equal(figures.length, 4);
  for (const figure of figures) assert.ok(lead.includes(figure), `${figure} is not in: ${lead}`);
});

test("a bar of the answer or of the trend leads to its commits", async (t) => {
  const page = await open(t, "shop");
  await click(page, "#headline .meter.unmarked");
  await becomes(page, "#totals", totals(({ cohort }) => cohort === "unmarked"));
  await click(page, '.column.agent[href*="2025-02"]');
  await becomes(page, "#totals", totals(({ cohort, month }) => cohort === "agent" && month === "2025-02"));
  assert.ok(await isInView(page, "#totals"));
});

test("the map opens from folder to file, with areas by lines written", async (t) => {
  const page = await open(t, "shop", { hash: "#path=src/" });
  const sizeOf = (path) => page.$eval(`[data-key="area  ${path}"]`, (area) => area.offsetWidth * area.offsetHeight);
  const linesIn = (folder) => COMMITS.filter(({ path }) => path.startsWith(folder)).reduce((sum, { added }) => sum + added, 0);
  const drawn = (await sizeOf("src/billing/")) / (await sizeOf("src/search/"));
  assert.ok(Math.abs(drawn - linesIn("src/billing/") / linesIn("src/search/")) < 0.03);

  await click(page, '[data-key="area  src/billing/"] b');
  await becomes(page, "#totals", totals(({ path }) => path.startsWith("src/billing/")));
  await choose(page, "area ", "src/billing/a3.py");
  await becomes(page, "#totals", totals(({ day }) => day === 3));
  await click(page, "#trail a");
  await becomes(page, "#totals", totals());
});

test("every row has its own counts and links to its own commit", async (t) => {
  const page = await open(t, "shop", { hash: "#sort=landed-up&rows=200" });
  const rows = await page.$$eval("#rows tr", (rows) =>
    rows.map((row) => [row.querySelector(".facts a").href, row.cells[2].textContent, row.cells[3].textContent]),
  );
  assert.deepEqual(rows, COMMITS.map(({ id, added, lost }) => [forgeLink(id), String(added), String(lost)]));
});

test("everything to look at opens", async (t) => {
  const page = await open(t, "shop");
  const entries = await page.$$(".entry");
  assert.ok(entries.length > 2);
  for (const entry of entries) {
    const link = await entry.$eval("p a", (link) => link.href);
    await (await entry.$(".subject")).click();
    assert.equal(await page.$eval("#opened[open] .facts a", (link) => link.href), link);
    await page.keyboard.press("Escape");
    await page.waitForFunction(() => !location.hash);
  }
});

test("a folder that stands out leads to just the commits that it counts", async (t) => {
  const page = await open(t, "brittle");
  for (const facet of ["spot", "path"]) {
    await click(page, `.entry .subject[href^="#${facet}="]`);
    assert.match(await text(page, "#totals"), /^12 commits lost 96 of 240 lines .* 12 needed a fix/);
  }
});

test("the keyboard keeps its place", async (t) => {
  const page = await open(t, "shop");
  const hasFocus = (selector) => page.$eval(selector, (element) => element === document.activeElement);
  await page.focus('[data-key="cohort agent"]');
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus('[data-key="cohort agent"][aria-current]'));

  await page.focus("#more");
  await page.keyboard.press("Enter");
  const firstNew = "#rows tr:nth-child(16) .subject";
  assert.ok((await hasFocus(firstNew)) && (await isInView(page, firstNew)));

  await page.keyboard.press("Enter");
  await page.waitForSelector("#opened[open]");
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => !location.hash.includes("commit"));
  assert.ok(await hasFocus(firstNew));
});

test("a phone shows the cohort and every figure, and sorts by lines lost", async (t) => {
  const page = await open(t, "shop", { viewport: PHONE, hash: "#sort=landed" });
  await choose(page, "sort", "lost");
  assert.equal(await text(page, "#rows td:nth-child(4)"), "4");
  await page.$eval("#rows tr", (row) => row.scrollIntoView({ block: "center" }));
  for (const part of [".writer", "td:nth-child(2)", "td:nth-child(3)", "td:nth-child(4)", "td:nth-child(5)"]) {
    assert.ok(await isInView(page, `#rows ${part}`), part);
  }
  await page.$$eval("details", (folds) => folds.forEach((fold) => (fold.open = true)));
  const overflowing = await page.$$eval("html, .scroll", (all) => all.filter((box) => box.scrollWidth > box.clientWidth).length);
  assert.equal(overflowing, 0, "nothing is cut off at the side");
});

test("the survival curve gives its value, and the commit that made it fall", async (t) => {
  const page = await open(t, "shop");
  await click(page, "#survival summary");
  // Every line goes after two and a half days.
  await becomes(page, "#reading", "Day 3");
  const own = COMMITS.filter(({ cohort }) => cohort === "agent");
  const [lost, added] = ["lost", "added"].map((field) => own.reduce((sum, commit) => sum + commit[field], 0));
  const share = (100 - (100 * lost) / added).toFixed(1);
  assert.ok((await text(page, "#reading p")).startsWith(`Agents ${share}% still there. ${lost} lines went that day, 4 to`));
  const [remover, writer] = await page.$$eval("#reading p a", (links) => links.map((link) => link.getAttribute("href")));
  assert.equal(remover, forgeLink(idOn(own.find(({ id }) => writer.endsWith(id)).day + 2.5)));

  await page.hover("#curves");
  assert.match(await text(page, "#reading b"), /^Day [5-9]\d$/);
});

test("without a script the answer is whole", async (t) => {
  const page = await open(t, "shop", { hasScript: false });
  for (const part of ["h1", "#headline", "#trend .column"]) assert.ok(await isInView(page, part), part);
});
