import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.ts";

// Browsers give JSON.parse the source text of numbers. Node 20 needs a flag for it, which the workers inherit.
if (!("rawJSON" in JSON)) process.execArgv.push("--harmony-json-parse-with-source");

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  forbidOnly: true,
  // Chromium itself crashes now and then under DevTools agents. A test that passes only on a retry is listed as flaky.
  retries: process.env.CI ? 2 : 0,
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 10_000 },
  reporter: "dot",
  use: { launchOptions: launchOptions(), viewport: { width: 1440, height: 900 } },
});
