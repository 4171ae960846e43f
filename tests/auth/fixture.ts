import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { build } from "esbuild";
import { bundleStyles } from "../../scripts/build/styles.ts";
import { launch, type Launched, type LaunchOptions } from "../../src/cli/launcher/launch.ts";
import { test as base, expect } from "../support/app.ts";
import { serveFolder } from "../support/http.ts";
import { startProvider, type Provider } from "./provider.ts";

const INDEX = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Harness</title><link rel="stylesheet" href="styles.css"><script type="module" src="main.js"></script>
<main style="padding: 16px"><h1 class="visually-hidden">Harness</h1></main>`;

interface Fixtures {
  provider: Provider;
  /** Starts a launcher that serves the harness. */
  startLauncher: (options?: Partial<LaunchOptions>) => Promise<Launched>;
}

export const test = base.extend<Fixtures, { site: { folder: string; url: string } }>({
  site: [
    async ({}, use) => {
      const folder = await mkdtemp(join(tmpdir(), "gangway-auth-"));
      const entryPoints = { main: "tests/auth/harness-page.ts", callback: "src/callback.ts" };
      await build({ entryPoints, bundle: true, splitting: true, format: "esm", outdir: folder });
      await writeFile(join(folder, "styles.css"), await bundleStyles());
      await writeFile(join(folder, "index.html"), INDEX);
      await copyFile("public/callback.html", join(folder, "callback.html"));
      const host = await serveFolder(folder);
      await use({ folder, url: host.url });
      await host.close();
      await rm(folder, { recursive: true });
    },
    { scope: "worker" },
  ],
  provider: async ({ own }, use) => use(await own(startProvider())),
  startLauncher: ({ site, own }, use) => use((options) => own(launch({ port: 0, folder: site.folder, ...options }))),
});

/** Opens the harness at a static host's or a launcher's URL. */
export async function openHarness(page: Page, at: string, query: Record<string, string> = {}) {
  const url = new URL(at);
  url.search = String(new URLSearchParams(query));
  await page.goto(url.href);
  await page.waitForFunction(() => window.auth);
}

export const call = (page: Page, name?: string) => page.evaluate((tool) => window.call(tool), name);
export const stateOf = (page: Page) => page.evaluate(() => window.auth.state.value);
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

/** Presses a button that starts a sign-in, and gives the state in which that ends. */
export async function signIn(page: Page, button = "Sign in") {
  await page.evaluate(() => (window.stateBefore = window.auth.state.value));
  await press(page, button);
  await page.waitForFunction(() => {
    const state = window.auth.state.value;
    return state !== window.stateBefore && /signed-in|failed/.test(state.status);
  });
  return stateOf(page);
}

export { expect };
