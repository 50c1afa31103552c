// Starts a browser for a file of tests, and opens the pages that cli/tests/cli/browser.rs made.
import assert from "node:assert/strict";
import path from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";

import { launch } from "./launch.js";

export const PHONE = { width: 360, height: 740 };
const DESK = { width: 1280, height: 900 };

let browser;
before(async () => {
  browser = await launch(process.env.REWORK_BROWSER);
});
after(() => browser?.close());

export function addressOf(name) {
  return pathToFileURL(path.join(process.env.REWORK_PAGES, `${name}.html`)).href;
}

/** The test fails if the page logs, throws, alerts or asks the network for anything. */
export async function open(test, name, { hash = "", viewport = DESK, hasScript = true } = {}) {
  const page = await browser.newPage();
  const mishaps = [];
  page.on("console", (message) => mishaps.push(message.text()));
  page.on("pageerror", (error) => mishaps.push(String(error)));
  page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => /^(file|data):/.test(request.url()) || mishaps.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(mishaps, []);
  });
  await page.setViewport(viewport);
  if (!hasScript) await page.setJavaScriptEnabled(false);
  await page.goto(addressOf(name) + hash);
  return page;
}

export function texts(page, selector) {
  return page.$$eval(selector, (found) => found.map((element) => element.textContent.replace(/\s+/g, " ").trim()));
}

export async function text(page, selector) {
  return (await texts(page, selector))[0];
}

/** Waits for an element's text to start so, and says what it was if it never does. */
export async function becomes(page, selector, start) {
  const starts = (selector, start) => document.querySelector(selector)?.textContent.startsWith(start);
  await page.waitForFunction(starts, { timeout: 20_000 }, selector, start).catch(async () => {
    assert.fail(`${selector} says "${await text(page, selector)}", not "${start}"`);
  });
}

/** Clicks with the mouse, clear of the bar that sticks to the top. */
export async function click(page, selector) {
  await page.$eval(selector, (element) => element.scrollIntoView({ block: "center" }));
  await page.click(selector);
}

export function choose(page, facet, value) {
  return click(page, `[data-key="${facet} ${value}"]`);
}

export function back(page) {
  return page.evaluate(() => history.back());
}

export function isInView(page, selector) {
  return page.$eval(selector, (element) => {
    const { top, bottom, left, right, width } = element.getBoundingClientRect();
    return width > 0 && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  });
}
