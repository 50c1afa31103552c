// Drives the page that browser.rs made. The arguments are its path, and the hostile text that it must show as it is.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const [file, hostile] = process.argv.slice(2);
const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
assert.ok(executablePath, "put chromium on PATH, or its path in CHROMIUM");

const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
try {
  const page = await browser.newPage();
  const events = [];
  page.on("console", (message) => events.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => events.push(`error: ${error}`));
  page.on("dialog", (dialog) => events.push("dialog") && dialog.dismiss());
  page.on("request", (request) => events.push(request.url()));
  await page.goto(pathToFileURL(file).href);

  const column = (position) => page.locator(`#commits tbody td:nth-child(${position})`).allTextContents();
  assert.equal((await column(1)).length, 25);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal((await column(1)).length, 40);

  for (const direction of [-1, 1]) {
    await page.getByRole("button", { name: /^added/ }).click();
    const added = (await column(6)).map(Number);
    assert.deepEqual(added, added.toSorted((a, b) => direction * (a - b)));
  }

  await page.getByRole("searchbox").fill("CLAUDE onerror");
  const subjects = await column(2);
  assert.equal(subjects.length, 1);
  assert.ok(subjects[0].startsWith(hostile));

  const lostLine = page.locator("#reading del").first();
  assert.equal(await lostLine.isVisible(), false);
  await page.locator("#reading summary").first().click();
  assert.ok((await lostLine.innerText()).includes(hostile));

  await page.setViewportSize({ width: 375, height: 700 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it fits a phone");
  assert.equal(await page.locator("img, a[href^='http://b']").count(), 0);
  assert.deepEqual(events, [pathToFileURL(file).href]);
  console.log("the page works");
} finally {
  await browser.close();
}
