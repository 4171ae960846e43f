// A redaction rule covers the records that were made before it.
import { expect, test } from "../support/app.ts";
import { openSite, serveSite } from "../support/library.ts";
import { readTool, text } from "../support/mock-server.ts";
import { addRule, collector, detailOf, rowsOf, search, setEndpoint } from "./helpers.ts";

declare const gangway: typeof import("../../src/library.ts");

const customer = { email: "ann@shop.example", plan: "pro" };
const tools = [readTool("find", { run: () => ({ ...text(customer), structuredContent: customer }) })];

test("a new rule hides what older records hold wherever they are read, until it is removed", async ({
  app,
  page,
  mock,
  own,
}) => {
  const endpoint = await own(collector(false));
  await app.connect((await mock({ tools })).url);
  await setEndpoint(app, endpoint.origin);
  await app.callAnd("Always allow", "mock__find", { email: "bob@shop.example" });
  await app.agent.call("mock__find", { note: "x ".repeat(2000), email: "cat@shop.example" });
  await rowsOf(page).last().click();
  await expect(detailOf(page)).toContainText("ann@shop.example");

  await addRule(app, "key", "email");
  await page.getByText("Preview on a past call").click();
  await expect(page.getByRole("group", { name: "Preview" })).toContainText("[redacted]");
  await expect(page.getByRole("combobox", { name: "Past call" })).not.toContainText("shop.example");
  await app.tab("Activity");
  await expect(rowsOf(page)).toHaveText([/redacted/, /redacted/]);
  await expect(detailOf(page)).toContainText(/redacted.*pro/s);
  await expect(page.getByRole("tabpanel")).not.toContainText("shop.example");
  const exported = (await app.download("Export JSONL")) + (await app.download("Export CSV"));
  expect(exported).toContain("pro");
  expect(exported).not.toContain("shop.example");
  await search(page, "shop example");
  await expect(page.getByText("No call matches")).toBeVisible();
  await search(page, "");
  endpoint.up = true;
  await expect.poll(() => endpoint.received, { timeout: 20_000 }).toContain("pro");
  expect(endpoint.received).not.toContain("shop.example");

  await app.tab("Server");
  await page.getByRole("button", { name: /^Remove.*email/ }).click();
  await app.tab("Activity");
  await expect(rowsOf(page).last()).toContainText("bob@shop.example");
});

test("a rule covers its own server's records, even once that is removed, and no other's", async ({
  app,
  page,
  mock,
}) => {
  const { url } = await mock({ tools });
  await app.connect(`${url}?key=first-1234`);
  await app.callAnd("Allow once", "mock__find", { to: "bob@shop.example" });
  await app.connect(`${url}?key=second-1234`);
  // The address straddles the place where a summary cuts a long value.
  await app.callAnd("Allow once", "mock-2__find", { to: `${"x ".repeat(35)}cat@shop.example ${"y ".repeat(300)}` });
  await addRule(app, "pattern", "\\w+@shop\\.example");
  await app.tab("Activity");
  await expect(rowsOf(page)).toHaveText([/x x \[red/, /bob@shop/]);
  await expect(rowsOf(page).first()).not.toContainText("cat@");

  await page.evaluate(() => {
    const saved = JSON.parse(localStorage["gangway:servers"]);
    localStorage["gangway:servers"] = JSON.stringify({ ...saved, value: saved.value.slice(0, 1) });
  });
  await page.reload();
  await app.tab("Activity");
  const exported = await app.download("Export JSONL");
  expect([exported.includes("bob@"), exported.includes("cat@")]).toEqual([true, false]);
});

test("a server's rule covers what agents read from it through Gangway's own tools", async ({ app, mock }) => {
  const methods = {
    "resources/list": () => ({ resources: [] }),
    "resources/templates/list": () => ({ resourceTemplates: [] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: JSON.stringify(customer) }] }),
  };
  await app.connect((await mock({ capabilities: { tools: {}, resources: {} }, methods })).url);
  await app.callAnd("Allow once", "gangway__read_resource", { server: "mock", uri: "shop://ann" });
  await addRule(app, "path", "email");
  await app.tab("Activity");
  expect(await app.download("Export JSONL")).toMatch(/email\W+redacted\W+plan/);
});

test("a new rule covers the bench's history", async ({ app, page, mock }) => {
  await app.connect((await mock({ tools })).url);
  await app.choose("find");
  for (const runs of [1, 2]) {
    await app.button("Run").click();
    await expect(page.getByTitle("Show its result")).toHaveCount(runs);
  }
  await addRule(app, "key", "email");
  await app.tab("Tools");
  await page.getByTitle("Show its result").last().click();
  await expect(app.result).toContainText("[redacted]");
  await expect(app.result).not.toContainText("shop.example");
});

test("the library's export follows the site's present rules", async ({ page, own, mock }) => {
  await openSite(page, (await own(serveSite())).origin);
  const exports = await page.evaluate(
    async (url) => {
      const bridge = gangway.createBridge({ policy: { consent: "allow" } });
      const server = await bridge.connect(url);
      await bridge.call("mock__find");
      server.setPolicy({ tools: { find: { redact: [{ key: "email" }] } } });
      const byTool = await (await bridge.exportAudit()).text();
      bridge.close();
      const next = gangway.createBridge({ policy: { redact: [{ pattern: /ann@\S+?example/ }] } });
      return [byTool, await (await next.exportAudit()).text()];
    },
    (await mock({ tools })).url,
  );
  for (const exported of exports) expect([exported.includes("pro"), exported.includes("ann@")]).toEqual([true, false]);
});

test("a rule that overruns withholds older records, and loses none", async ({ app, page, mock }) => {
  await app.connect((await mock({ tools })).url);
  await app.callAnd("Allow once", "mock__find", { word: `${"a".repeat(60)}!` });
  await addRule(app, "pattern", "^(a+)+$");
  await app.tab("Activity");
  await expect(rowsOf(page)).toHaveText([/withheld/], { timeout: 20_000 });
  await app.tab("Server");
  await page.getByRole("button", { name: /^Remove pattern/ }).click();
  await app.tab("Activity");
  await expect(rowsOf(page)).toHaveText([/aaaa/]);
});

test("records wait for the endpoint while a rule overruns", async ({ app, page, mock, own }) => {
  test.slow();
  const endpoint = await own(collector(false));
  await app.connect((await mock({ tools })).url);
  await setEndpoint(app, endpoint.origin);
  await app.callAnd("Allow once", "mock__find", { word: `${"a".repeat(60)}!` });
  await addRule(app, "pattern", "^(a+)+$");
  await app.tab("Activity");
  await expect(page.getByText("a redaction rule failed on a record")).toBeVisible({ timeout: 25_000 });
  endpoint.up = true;
  await app.tab("Server");
  await page.getByRole("button", { name: /^Remove pattern/ }).click();
  await expect.poll(() => endpoint.received, { timeout: 30_000 }).toContain("aaaa");
  expect(endpoint.received).not.toContain("withheld");
});
