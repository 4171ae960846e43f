import { randomBytes } from "node:crypto";
import { text as readBody } from "node:stream/consumers";
import { textOf } from "../support/agent.ts";
import { expect, expectAccessible, openApp, test } from "../support/app.ts";
import { listen } from "../support/http.ts";
import { CORS, text, tool } from "../support/mock-server.ts";

const parseLines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("every call is recorded, shown live, searchable and exported with no secret and no formula", async ({
  app,
  mock,
  page,
}) => {
  const server = await mock({
    tools: [tool("=cmd", { inputSchema: { type: "object", required: ["to"] }, run: () => ({ content: [] }) })],
  });
  await app.connect(server.url);
  await app.tab("Activity");
  await expectAccessible(page);
  await expect.poll(() => app.agent.names()).toHaveLength(2);
  const name = app.agent.names().find((one) => one.startsWith("mock"));
  await app.agent.call(name);
  await app.callAnd("Deny", name, { to: "north" });
  await app.callAnd("Allow once", name, { to: "south", password: "hunter22" });
  const calls = page.getByRole("listbox", { name: "Calls" }).getByRole("option");
  await expect(calls).toHaveText([/south.*ok/, /north.*denied/, /invalid arguments/]);
  await calls.first().click();
  await expect(page.getByRole("group", { name: "Call" })).toContainText("allowed once");
  await expectAccessible(page);
  await page.getByRole("searchbox", { name: "Search calls" }).fill("north");
  await expect(calls).toHaveCount(1);
  await page.getByRole("searchbox", { name: "Search calls" }).clear();

  const jsonl = await app.download("Export JSONL");
  expect(parseLines(jsonl)).toMatchObject([
    {
      caller: "agent",
      server: "mock",
      serverUrl: server.url,
      tool: "=cmd",
      decision: "not asked",
      outcome: "refused",
      error: "invalid-arguments",
    },
    { arguments: { to: "north" }, decision: "denied", outcome: "refused" },
    {
      arguments: { to: "south" },
      decision: "allowed once",
      outcome: "ok",
      durationMs: expect.any(Number),
      result: { content: [] },
    },
  ]);
  const csv = await app.download("Export CSV");
  expect(csv).toContain(`,"'=cmd",`);
  expect(jsonl + csv).not.toContain("hunter22");
  expect(server.calls()).toEqual([{ name: "=cmd", arguments: { to: "south", password: "hunter22" } }]);
});

test("a write that was under way when its tab crashed shows as outcome unknown", async ({
  app,
  mock,
  context,
  site,
}) => {
  const server = await mock({ tools: [tool("write", { run: () => new Promise(() => {}) })] });
  await app.connect(server.url);
  await app.sees("mock__write");
  await app.agent.start("mock__write", { n: 1 });
  await app.button("Allow once").click();
  await expect.poll(() => server.calls()).toHaveLength(1);
  const crashed = app.page.waitForEvent("crash");
  app.agent.cdp.send("Page.crash").catch(() => {});
  await crashed;
  const next = await openApp(await context.newPage(), site.url);
  await next.tab("Activity");
  await expect(next.page.getByRole("listbox", { name: "Calls" })).toContainText(/"n":1.*outcome unknown/);
});

test("once storage is full, a write does not go, and the person is told", async ({ app, mock, page, site }) => {
  const server = await mock();
  await app.agent.cdp.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize: 600_000 });
  await app.connect(server.url);
  await app.allowAll();
  let written = 0;
  let result;
  while (
    written < 90 &&
    !(result = await app.agent.call("mock__write", { noise: randomBytes(15_000).toString("hex") })).isError
  )
    written++;
  expect(textOf(result)).toContain("was not sent, because its audit record could not be stored");
  await expect(page.getByRole("alert").filter({ hasText: "was not sent" })).toBeVisible();
  expect(server.calls()).toHaveLength(written);
  expect((await app.agent.call("mock__read")).isError).toBeUndefined();
});

test("a secret is kept out of the log however it is named, echoed or returned", async ({ app, mock }) => {
  const inputSchema = {
    type: "object",
    properties: { pin: { $ref: "#/$defs/pin" } },
    $defs: { pin: { writeOnly: true } },
  };
  const run = (args) =>
    text({
      said: `You sent ${Object.values(args)
        .map((value) => JSON.stringify(value))
        .join()}`,
      access_token: "hunter-4",
      padding: "x".repeat(40_000),
    });
  await app.connect((await mock({ tools: [tool("login", { inputSchema, run })] })).url);
  const result = await app.callAnd("Allow once", "mock__login", {
    user: "plain",
    password: "hunter-1",
    pin: "hunter-2",
    env: [{ name: "API_KEY", value: "hunter-3" }],
    body: '{"secret":"hunter-5"}',
    link: "https://a.example/?api_key=hunter-6",
  });
  expect(textOf(result).match(/hunter/g)).toHaveLength(6);
  await app.tab("Activity");
  const log = await app.download("Export JSONL");
  expect([log.match(/hunter/g), log.match(/plain/g).length]).toEqual([null, 2]);
});

test("two tabs and a reload lose no record", async ({ app, mock, context, site, page }) => {
  await app.connect((await mock()).url);
  await app.allowAll();
  const other = await openApp(await context.newPage(), site.url);
  await other.sees("mock__read");
  await Promise.all(
    [app, other].flatMap(({ agent }) =>
      Array.from({ length: 40 }, (_, n) => agent.call(n % 2 ? "mock__read" : "mock__write", { n })),
    ),
  );
  await Promise.all([page.reload(), other.page.reload()]);
  await app.tab("Activity");
  expect(parseLines(await app.download("Export JSONL")).filter(({ outcome }) => outcome === "ok")).toHaveLength(80);
});

test("a remote endpoint gets every record, after failures and a reload", async ({ app, mock, own, page }) => {
  const accepted = new Map();
  let up = false;
  const endpoint = await own(
    listen(async (request, response) => {
      const body = await readBody(request);
      if (up && body) for (const record of parseLines(body)) accepted.set(record.id, record);
      response.writeHead(up || request.method === "OPTIONS" ? 204 : 503, CORS).end();
    }),
  );
  await app.connect((await mock()).url);
  await app.allowAll();
  await app.tab("Activity");
  await app.button("Remote endpoint").click();
  await page.getByRole("textbox", { name: "Endpoint URL" }).fill(endpoint.origin);
  await app.button("Save").click();
  await app.agent.call("mock__write", { n: 1 });
  await app.agent.call("mock__read", { n: 2 });
  await expect(page.getByText("is being retried: it answered HTTP 503")).toBeVisible();
  await page.reload();
  up = true;
  await expect
    .poll(() => [...accepted.values()])
    .toMatchObject([
      { tool: "write", outcome: "ok" },
      { tool: "read", arguments: { n: 2 } },
    ]);
});
