import { readFile, rm } from "node:fs/promises";
import { build as bundle } from "esbuild";

/** The command. Its two halves are separate chunks; the SDK is in it, and other `dependencies` stay outside it. */
export async function build(): Promise<void> {
  const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));
  await rm("dist/cli", { recursive: true, force: true });
  await bundle({
    entryPoints: { gangway: "src/cli/main.ts" },
    outdir: "dist/cli",
    platform: "node",
    target: "node20",
    format: "esm",
    mainFields: ["module", "main"],
    bundle: true,
    splitting: true,
    minify: true,
    // Read file by file, the MCP SDK would double the time that `serve` takes to start.
    external: Object.keys(dependencies).filter((name) => !name.startsWith("@modelcontextprotocol/")),
  });
}
