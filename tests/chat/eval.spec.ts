import { spawn } from "node:child_process";
import { once } from "node:events";
import { offer, readCatalogs } from "../../scripts/eval-chat/catalogs.ts";
import { recall } from "../../scripts/eval-chat/recall.ts";
import labelled from "../../scripts/eval-chat/requests.json" with { type: "json" };
import { SAMPLE_REQUESTS, SAMPLE_TOOLS } from "../../scripts/eval-chat/sample.ts";
import { expect, test } from "../support/app.ts";
import { mockEndpoint, says, uses } from "./mock-endpoint.ts";
import { answers, calls, scriptedModel } from "./scripted-model.ts";

async function evaluate(...args: string[]) {
  const env = { ...process.env, GANGWAY_CATALOGS: "", GANGWAY_CHAT_KEY: "" };
  const child = spawn(process.execPath, ["--import", "tsx", "scripts/eval-chat/main.ts", ...args], { env });
  const run = { output: "", exited: once(child, "close"), close: () => child.kill() };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (run.output += data));
  return run;
}

test("the evaluation scores an endpoint's tools and arguments apart", async ({ own }) => {
  const endpoint = await own(mockEndpoint(["tiny"], says("No idea.")));
  endpoint.will(
    uses("tracker__create_issue", { project: "atlas" }),
    uses("tracker__create_issue", { project: "Atlas", title: "Hangs", priority: "high" }),
    uses("tracker__list_issues", { project: "atlas", state: "open" }),
    uses("disk__read_file", { path: "41" }),
  );
  const run = await own(evaluate("--endpoint", endpoint.origin, "--model", "tiny"));
  expect(await run.exited).toEqual([0, null]);
  expect(run.output).toMatch(/Right tool +4\/22[^]*valid arguments +2\/20[^]*right values +1\/20/);
});

test("the evaluation scores the built-in model in the browser that opens its page", async ({ own, page }) => {
  const model = await scriptedModel(page);
  model.will(calls("tracker__create_issue", { project: "atlas", title: "Hangs", priority: "high" }));
  model.will(...SAMPLE_REQUESTS.slice(1).map(() => answers("No idea.")));
  const run = await own(evaluate());
  await expect.poll(() => run.output).toMatch(/http:\S+\n/);
  await page.goto(/http:\S+/.exec(run.output)[0]);
  expect(await run.exited).toEqual([0, null]);
  expect(run.output).toMatch(/Right tool +3\/22[^]*right values +1\/20/);
});

/** Each sample server's tools come after 200 others, so that only a search brings them into a prompt. */
function buriedSampleTools() {
  const kinds = ["valve", "pump", "boiler", "turbine", "conveyor"];
  const others = Array.from({ length: 200 }, (_, n) => {
    const kind = kinds[n % kinds.length];
    return { name: `inspect_${kind}_${n}`, description: `Inspects a ${kind}.`, inputSchema: { type: "object" } };
  });
  const aliases = [...new Set(SAMPLE_TOOLS.map(({ alias }) => alias))];
  return [...aliases.flatMap((alias) => offer(alias, others)), ...SAMPLE_TOOLS];
}

for (const backEnd of ["built-in", "endpoint"] as const) {
  test(`of 1,000 made-up tools, the first ${backEnd} prompt describes the right one at least half the time`, async () => {
    const requests = SAMPLE_REQUESTS.filter((item) => item.tools.length > 0);
    const { described, of } = await recall(buriedSampleTools(), requests, backEnd, Infinity);
    // The requests avoid the tools' own words, so the search finds only some. With no search, none is described.
    expect(described / of).toBeGreaterThanOrEqual(0.5);
  });

  test(`among real tools, the first ${backEnd} prompt nearly always names the right one, and mostly describes it`, async () => {
    const folder = process.env.GANGWAY_CATALOGS;
    test.skip(!folder, "GANGWAY_CATALOGS is not set");
    const { described, shown, of } = await recall(readCatalogs(folder), labelled.heldOut, backEnd, 200);
    expect(shown / of).toBeGreaterThanOrEqual(0.95);
    // Nearly every name fits with no search at all. The descriptions do not.
    expect(described / of).toBeGreaterThanOrEqual(0.65);
  });
}
