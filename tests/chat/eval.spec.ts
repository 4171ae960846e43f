import { spawn } from "node:child_process";
import { once } from "node:events";
import { readCatalogs } from "../../scripts/eval-chat/catalogs.ts";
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

for (const backEnd of ["built-in", "endpoint"] as const) {
  test(`the right tool is in the first ${backEnd} prompt at least 95% of the time`, async () => {
    const folder = process.env.GANGWAY_CATALOGS;
    const [tools, requests] = folder
      ? [readCatalogs(folder), labelled.heldOut]
      : [SAMPLE_TOOLS, SAMPLE_REQUESTS.filter((item) => item.tools.length > 0)];
    const { shown, of } = await recall(tools, requests, backEnd, 200);
    expect(shown / of).toBeGreaterThanOrEqual(0.95);
  });
}
