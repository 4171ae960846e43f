import { deferred } from "../../src/base/async.ts";
import { expect, expectAccessible, test } from "../support/app.ts";
import { openStream, sseEvent, text, tool } from "../support/mock-server.ts";
import { field, formTool, historyRows, run, storedWork, STRING } from "./helpers.ts";

test("three clicks give a result, with its network time and size", async ({ app, mock }) => {
  const server = await mock({ tools: [formTool("greet", { who: STRING }, { run: () => text("Hello") })] });
  await app.connect(server.url);
  await app.choose("greet");
  await run(app);
  await expect(app.result).toContainText("Hello");
  await expect(app.result).toContainText(/[\d.]+ m?s · \d+ B/);
  expect(server.calls()).toEqual([{ name: "greet", arguments: {} }]);
  await expectAccessible(app.page);
});

test("the keyboard alone finds a tool and runs it, and digits survive both ways", async ({ app, mock, page }) => {
  const echoBody = (_args, { body }) => text(/"arguments":(\{.*?\})/.exec(body)[1]);
  const server = await mock({
    tools: [tool("other"), formTool("big_id", { id: { type: "integer" } }, { run: echoBody })],
  });
  await app.connect(server.url);
  await page.getByRole("searchbox", { name: "Filter" }).fill("big id");
  await page.keyboard.press("ArrowDown");
  await expect(field(page, "id")).toBeVisible();
  await page.keyboard.press("Enter");
  await page.keyboard.type("9007199254740993");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(app.result).toContainText("id: 9007199254740993");
  expect(server.calls()).toHaveLength(1);
});

test("bad arguments stay unsent, unless the person sends them anyway", async ({ app, mock, page }) => {
  const server = await mock({ tools: [formTool("count", { n: { type: "integer" }, unit: STRING }, {}, ["unit"])] });
  await app.connect(server.url);
  await app.choose("count");
  await run(app, { n: "many" });
  await expect(page.getByText("unit is required")).toBeVisible();
  await expectAccessible(page);
  expect(server.calls()).toEqual([]);
  await app.button("Send anyway").click();
  await expect(app.result).toContainText("many");
  expect(server.calls()).toEqual([{ name: "count", arguments: { n: "many" } }]);
});

test("a destructive tool asks once more, also when it is repeated", async ({ app, mock }) => {
  const server = await mock({ tools: [tool("wipe", { annotations: { destructiveHint: true } })] });
  await app.connect(server.url);
  await app.choose("wipe");
  await run(app);
  await app.button("Cancel").click();
  await run(app);
  await app.button("Run anyway").click();
  await app.button("Repeat").click();
  await expect(app.dialog).toContainText("Run wipe?");
  expect(server.calls()).toHaveLength(1);
});

test("progress shows, a call outlives a look elsewhere, and Cancel reaches the server", async ({ app, mock, page }) => {
  let finish = deferred();
  const slow = async (_args, { response, message }) => {
    const params = { progressToken: message.params._meta.progressToken, progress: 1, total: 4, message: "Digging" };
    openStream(response).write(sseEvent({ method: "notifications/progress", params }));
    await finish.promise;
    return text("Dug");
  };
  const server = await mock({ era: "session", tools: [tool("slow", { run: slow }), tool("other")] });
  await app.connect(server.url);
  await app.choose("slow");
  await run(app);
  await expect(page.getByText("1 of 4 · Digging")).toBeVisible();
  await expect(page.getByRole("progressbar")).toHaveJSProperty("value", 0.25);
  await page.keyboard.press("ControlOrMeta+Enter");
  await app.choose("other");
  finish.resolve();
  await app.choose("slow");
  await expect(app.result).toContainText("Dug");

  finish = deferred();
  await run(app);
  await expect(page.getByText("Digging")).toBeVisible();
  await app.button("Cancel").click();
  await expect(app.result).toContainText("it may have run");
  await expect(app.button("Run")).toBeFocused();
  await expect.poll(() => server.sent("notifications/cancelled")).toHaveLength(1);
  expect(server.calls()).toHaveLength(2);
});

test("structuredContent is checked against outputSchema", async ({ app, mock }) => {
  const outputSchema = { type: "object", properties: { size: { type: "number" } } };
  const answer = ({ say }) => ({ content: [], structuredContent: say ? { size: JSON.parse(say) } : undefined });
  await app.connect((await mock({ tools: [formTool("size", { say: STRING }, { outputSchema, run: answer })] })).url);
  await app.choose("size");
  await run(app);
  await expect(app.result).toContainText("sent no structuredContent");
  await run(app, { say: "1" });
  await expect(app.result).toContainText("matches outputSchema");
  await expect(app.result.getByText("ok", { exact: true })).toBeVisible();
  await run(app, { say: '"big"' });
  await expect(app.result).toContainText("size must be number");
  await expect(app.result).toContainText("outputSchema mismatch");
  await expect(app.result.getByText("ok", { exact: true })).toHaveCount(0);
  await app.tab("Server");
  await app.button("Check server").click();
  await expect(app.page.getByText('A result of "size" does not match its outputSchema.').first()).toBeVisible();
});

test("what was typed survives a change of the tool's schema", async ({ app, mock, page }) => {
  const server = await mock({ tools: [formTool("login", { user: STRING, password: STRING })] });
  await app.connect(server.url);
  await app.choose("login");
  await field(page, "user").fill("ada");
  await field(page, "password").fill("hunter2");
  await expect.poll(() => server.streams.size).toBe(1);
  server.setTools([formTool("login", { user: STRING, password: STRING, realm: STRING })]);
  await run(app, { realm: "home" });
  await expect
    .poll(server.calls)
    .toEqual([{ name: "login", arguments: { user: "ada", password: "hunter2", realm: "home" } }]);
});

test("a changed schema keeps the caret, and marks the values that it no longer names", async ({ app, mock, page }) => {
  const server = await mock({ tools: [formTool("find", { a: STRING, b: STRING, query: STRING })] });
  await app.connect(server.url);
  await app.choose("find");
  for (const name of ["a", "b", "query"]) await field(page, name).fill("xz");
  await page.keyboard.press("ArrowLeft");
  await expect.poll(() => server.streams.size).toBe(1);
  server.setTools([formTool("find", { first: STRING, query: STRING })]);
  await expect(page.getByText("Not in the schema.")).toBeVisible();
  await page.keyboard.type("y");
  await expectAccessible(page);
  await run(app);
  await expect(app.result).toBeVisible();
  await app.button("Remove all").click();
  await expect(field(page, "first")).toBeFocused();
  await run(app);
  await expect
    .poll(() => server.calls().map((call) => call.arguments))
    .toEqual([{ a: "xz", b: "xz", query: "xyz" }, { query: "xyz" }]);
});

test("a policy shows in the pane, and what it fills in is not sent from a draft", async ({ app, mock, page }) => {
  const title = "A long title that leaves the three buttons beside it too little room, on most screens";
  const server = await mock({ tools: [formTool("list", { tenant: STRING, q: STRING }, { title })] });
  await app.connect(server.url);
  await page.getByRole("option", { name: /^list/ }).click();
  await field(page, "tenant").fill("typed");
  await expect.poll(() => storedWork(page)).toContain("typed");
  const list = { consent: "block", enabled: false, enrich: { tenant: { value: "filled" } } };
  await page.evaluate(
    (value) => {
      localStorage.setItem("gangway:policies", JSON.stringify({ version: 1, value }));
      dispatchEvent(new StorageEvent("storage", { key: "gangway:policies" }));
    },
    { [server.url]: { tools: { list } } },
  );
  await expect(page.getByText("The policy fills in tenant")).toBeVisible();
  await expect(page.locator(".bench-head .badge")).toHaveText(["blocked", "hidden from agents"]);
  await expect(field(page, "tenant")).toHaveCount(0);
  await run(app, { q: "all" });
  await expect(historyRows(page)).toContainText('{"q":"all"}');
  expect(server.calls()[0].arguments).toEqual({ tenant: "filled", q: "all" });
  expect(await storedWork(page)).not.toContain("typed");
});

test("a JSON-RPC error is labelled as one, and shows its data", async ({ app, mock }) => {
  const fail = () => Promise.reject(Object.assign(new Error("It broke"), { data: { stack: "at line 7" } }));
  await app.connect((await mock({ tools: [tool("boom", { run: fail })] })).url);
  await app.choose("boom");
  await run(app);
  await expect(app.result).toContainText("Protocol error");
  await expect(app.result).toContainText('stack: "at line 7"');
  await expect(app.result.getByRole("button", { name: "Copy" })).toBeVisible();
});
