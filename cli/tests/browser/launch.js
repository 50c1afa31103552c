// Starts an installed browser, without a window and without its background networking.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";

import puppeteer from "puppeteer-core";

const BROWSERS = {
  chromium: () => ({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: [
      ...["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
      // Chromium refuses to start its sandbox as root.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
    },
  }),
};

function onPath(...names) {
  const candidates = process.env.PATH.split(path.delimiter).flatMap((folder) => names.map((name) => path.join(folder, name)));
  return candidates.find(existsSync) ?? assert.fail(`put ${names.join(" or ")} on PATH`);
}

export function launch(name) {
  return puppeteer.launch({ timeout: 120_000, ...BROWSERS[name]() });
}
