// The library: one ES module, with its chunks, workers and types beside it.
import { execFile } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { bundleForBrowser } from "./browser-bundle.ts";
import { writeLicences } from "./licences.ts";
import { bundleStyles } from "./styles.ts";

const OUT = "dist/lib";

export async function build(): Promise<void> {
  await rm(OUT, { recursive: true, force: true });
  const styles = await bundleStyles(["asking", "form", "result", "sign-in"]);
  const [metafiles] = await Promise.all([
    bundleForBrowser("gangway", "src/library.ts", OUT, { define: { GANGWAY_STYLES: JSON.stringify(styles) } }),
    promisify(execFile)(process.execPath, [
      "node_modules/typescript/bin/tsc",
      "--project",
      "scripts/build/library.tsconfig.json",
    ]),
  ]);
  writeLicences(OUT, metafiles);
  await writeFile(`${OUT}/gangway.d.ts`, 'export * from "./types/src/library.js";\n');
}
