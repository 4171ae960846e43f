// Chromium and the launcher, behind a loopback endpoint that takes one scenario's job a request.
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { chromium } from "@playwright/test";
import { build } from "esbuild";
import { messageOf } from "../../src/base/errors.ts";
import { launch } from "../../src/cli/launcher/launch.ts";
import { launchOptions } from "../../tests/support/browser.ts";
import { listen } from "../../tests/support/http.ts";
import type { Context } from "./page.ts";

const JOB_TIMEOUT_MS = 30_000;
/** The suite expects this client ID, but does not pass it. Given to other scenarios, it would make the suite fetch it. */
const UNSTATED_CONTEXT = {
  "auth/basic-cimd": { clientMetadataUrl: "https://conformance-test.local/client-metadata.json" },
};

async function buildSite() {
  const folder = await mkdtemp(join(tmpdir(), "gangway-conformance-"));
  await cp("dist/web", folder, { recursive: true });
  await cp("dist/lib", join(folder, "lib"), { recursive: true });
  await writeFile(join(folder, "index.html"), "<!doctype html><title>Conformance</title><body>");
  await build({ entryPoints: ["scripts/conformance/page.ts"], bundle: true, format: "esm", outdir: folder });
  return folder;
}

/** `wanted` picks the scenarios to run. `outcomes` holds what the library said in each. */
export async function startDriver(wanted: (scenario: string) => boolean) {
  const folder = await buildSite();
  const launcher = await launch({ port: 0, folder });
  const browser = await chromium.launch(launchOptions());
  const outcomes = new Map<string, string>();

  async function run(url: string, context: Context) {
    const profile = await browser.newContext();
    const deadline = setTimeout(() => void profile.close(), JOB_TIMEOUT_MS);
    try {
      const page = await profile.newPage();
      await page.goto(launcher.url);
      // A person who accepts each of a server's questions as the library's own form fills it in.
      const accepting = async () => {
        for (;;) await page.getByRole("dialog").locator("button.primary").click({ timeout: 0 });
      };
      accepting().catch(() => {});
      return await page.evaluate(
        `import("./page.js").then(({ exercise }) => exercise(...${JSON.stringify([url, context])}))`,
      );
    } finally {
      clearTimeout(deadline);
      await profile.close();
    }
  }

  // The suite starts every scenario at once. One at a time keeps the timing of sse-retry true on a small machine.
  let queue: Promise<unknown> = Promise.resolve();
  const endpoint = await listen(async (request, response) => {
    const { scenario, url, context } = (await json(request)) as { scenario: string; url: string; context: Context };
    if (!wanted(scenario)) return response.writeHead(501).end("Not required by this revision, so not attempted.");
    const job = queue.then(() => run(url, { ...context, ...UNSTATED_CONTEXT[scenario] }));
    queue = job.catch(() => {});
    const [status, outcome] = await job.then(
      (results) => [200, JSON.stringify(results)] as const,
      (error) => [500, messageOf(error).split("\n")[0].replace("page.evaluate: ", "")] as const,
    );
    outcomes.set(scenario, outcome);
    response.writeHead(status).end(outcome);
  });

  return {
    url: endpoint.origin,
    outcomes,
    async close() {
      await Promise.all([endpoint.close(), browser.close(), launcher.close()]);
      await rm(folder, { recursive: true });
    },
  };
}
