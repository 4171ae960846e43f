import { expect, test } from "@playwright/test";
import { readTool, text } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

test("a long result's record is there when the call ends, masked, whatever the caller does to the result", async () => {
  const run = () => text({ access_token: "hunter-22", padding: "x ".repeat(50_000) });
  await using setup = await bridgeTo({ tools: [readTool("read", { run })] });
  const result = await setup.bridge.call("mock__read");
  Object.assign(result.content[0], { text: "changed" });
  const [{ result: recorded }] = structuredClone(setup.records);
  expect(recorded).toContain("access_token");
  expect(recorded).not.toMatch(/hunter|changed/);
});
