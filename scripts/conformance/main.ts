// Runs the official suite's required client scenarios. With --verbose, shows what the library said in each.
import { execFile } from "node:child_process";
import { startDriver } from "./driver.ts";

const REVISIONS = ["2025-11-25", "2026-07-28"];
const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
/** The scenarios wait their turn, so this covers all of them. */
const TIMEOUT_MS = 280_000;

function suite(args: string[], env = {}) {
  const hook = new URL("glob-hook.mjs", import.meta.url).href;
  const options = { env: { ...process.env, ...env }, maxBuffer: 64e6 };
  return new Promise<{ ok: boolean; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, ["--import", hook, SUITE, ...args], options, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr }),
    );
  });
}

async function requiredScenarios(revision: string) {
  const { stdout, stderr } = await suite(["list", "--requirements", revision]);
  const names = /^Client scenarios.*\n((?: {2}- .*\n)+)/m.exec(stdout)?.[1].match(/(?<=- ).*/g);
  if (!names) throw new Error(`The suite listed no client scenarios for ${revision}.\n${stderr}`);
  return names;
}

async function check(revision: string) {
  const required = await requiredScenarios(revision);
  const driver = await startDriver((scenario) => required.includes(scenario));
  const command = "node scripts/conformance/client.mjs";
  const args = ["client", "--requirements", revision, "--command", command, "--timeout", `${TIMEOUT_MS}`, "--verbose"];
  const { ok, stdout, stderr } = await suite(args, { GANGWAY_DRIVER_URL: driver.url }).finally(() => driver.close());

  // The suite's own verdict on each scenario, with its failed checks below it. A warning fails it too.
  const reports = new Map(
    [...stdout.matchAll(/^[✓✗] (\S+): .*(?:\n {4}- .*)*/gm)].map(([report, name]) => [name, report]),
  );
  const passed = required.filter((name) => /^✓ \S+ [1-9]/.test(reports.get(name) ?? ""));
  console.log(`\nRequirements of ${revision}`);
  for (const name of required) {
    console.log(reports.get(name) ?? `✗ ${name}: no result`);
    const explain = !passed.includes(name) || process.argv.includes("--verbose");
    if (explain) console.log(`    The library: ${driver.outcomes.get(name)}`);
  }
  if (reports.size === 0) console.error(stderr);
  return {
    ok: ok && passed.length === required.length,
    tally: `${revision}: ${passed.length} of ${required.length} passed`,
  };
}

const results = [];
for (const revision of REVISIONS) results.push(await check(revision));
console.log(`\n${results.map(({ tally }) => tally).join("\n")}`);
process.exitCode = results.every(({ ok }) => ok) ? 0 : 1;
