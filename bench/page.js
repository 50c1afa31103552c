// How long pages take to load and to answer, in Chromium. Usage: node bench/page.js PAGE.html...
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { launch } from "../cli/tests/browser/launch.js";

const RUNS = 5;

/** Each starts from where the one before left the page. */
const STEPS = {
  filter: () => document.querySelector("#facets a").click(),
  search: () => void (location.hash = "q=fix+src"),
  open: () => document.querySelector("#rows .subject").click(),
};

/** Milliseconds until the frame after `act`, by the clock and of the page's main thread. */
async function timed(page, session, act) {
  const busy = async () => (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const before = await busy();
  const start = performance.now();
  await act();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  return { clock: performance.now() - start, thread: 1000 * ((await busy()) - before) };
}

async function run(browser, file) {
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 900 });
  const session = await page.createCDPSession();
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const times = { load: await timed(page, session, () => page.goto(pathToFileURL(file).href)) };
  for (const [name, step] of Object.entries(STEPS)) times[name] = await timed(page, session, () => page.evaluate(step));
  await page.close();
  return times;
}

function median(values) {
  return Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);
}

const browser = await launch("chromium");
try {
  for (const file of process.argv.slice(2)) {
    const runs = [];
    while (runs.length < RUNS) runs.push(await run(browser, file));
    console.log(`${file}: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
    for (const step of Object.keys(runs[0])) {
      const [clock, thread] = ["clock", "thread"].map((kind) => median(runs.map((times) => times[step][kind])));
      console.log(`  ${step}: ${clock} ms, and ${thread} ms of the main thread`);
    }
  }
} finally {
  await browser.close();
}
