import { textOf } from "../support/agent.ts";
import { openSite, serveSite } from "../support/library.ts";
import { expectSameRecords, parseJsonLines } from "./audit-records.ts";
import { expect, seed, test } from "./profile.ts";

declare const gangway: typeof import("../../src/library.ts");
declare const bridge: import("../../src/library.ts").Gangway;

test.beforeEach(async ({ page, own, servers }) => {
  const { origin } = await own(serveSite());
  await seed(page, origin, ["gangway-library-grants.json", "gangway-library-audit.json"], servers.origins);
  await openSite(page, origin);
});

test("a site written for version 1 keeps its visitors' grants", async ({ page, servers }) => {
  const { asked, grants, results } = await page.evaluate(async (url) => {
    const asked: string[] = [];
    const bridge = gangway.createBridge({ askConsent: ({ tool }) => (asked.push(tool.name), "deny") });
    await bridge.connect(url, { alias: "shop", credentials: { bearer: "made-up-bearer" } });
    bridge.addTool({
      name: "cart_total",
      description: "Gives the total of the cart.",
      annotations: { readOnlyHint: true },
      execute: () => ({ total: 12 }),
    });
    const results = [
      await bridge.call("shop__note", { words: "again" }),
      await bridge.call("page__cart_total", {}),
      await bridge.call("shop__transfer", { account: 7 }),
    ];
    return { asked, results, grants: await bridge.grants() };
  }, servers.plain.url);

  expect(results.map(textOf)).toEqual(["Noted again", '{"total":12}', expect.stringContaining("denied")]);
  expect(asked).toEqual([expect.stringContaining("transfer")]);
  expect(servers.plain.calls()).toEqual([{ name: "note", arguments: { words: "again" } }]);
  expect(grants).toMatchObject([
    { source: servers.plain.url, tool: "note", grantedAt: 1798890845278 },
    { source: "page:page", tool: "cart_total", grantedAt: 1798890845291 },
  ]);
});

test("a site written for version 1 exports and delivers its old audit records", async ({ page, servers, fixture }) => {
  const endpoint = `${servers.collector.origin}/audit`;
  await page.evaluate((auditEndpoint) => void (window["bridge"] = gangway.createBridge({ auditEndpoint })), endpoint);
  const before = parseJsonLines(fixture("library-activity.jsonl"));
  expectSameRecords(
    parseJsonLines(await page.evaluate(async () => (await bridge.exportAudit("jsonl")).text())),
    before,
  );
  await expect.poll(() => servers.collector.lines).toHaveLength(before.length);
  expectSameRecords(parseJsonLines(servers.collector.lines.join("\n")), before);
});
