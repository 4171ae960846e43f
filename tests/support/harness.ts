import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { bundleStyles } from "../../scripts/build/styles.ts";
import { serveFolder } from "./http.ts";

/** Serves a blank page with the app's styles and one script, for testing a part in a real browser by itself. */
export async function serveHarness(script: string) {
  const outdir = await mkdtemp(join(tmpdir(), "gangway-harness-"));
  const stdin = { contents: script, loader: "ts" as const, resolveDir: "." };
  await build({ stdin, bundle: true, splitting: true, format: "esm", outdir, entryNames: "main" });
  await writeFile(join(outdir, "styles.css"), await bundleStyles());
  await writeFile(
    join(outdir, "index.html"),
    `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Harness</title>
     <link rel="stylesheet" href="styles.css"><script type="module" src="main.js"></script><main><h1 class="visually-hidden">Harness</h1></main>`,
  );
  const host = await serveFolder(outdir);
  return { ...host, close: () => host.close().then(() => rm(outdir, { recursive: true })) };
}
