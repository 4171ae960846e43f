// Faults that look like a lost server and are not, and the other way round.
import { textOf } from "../support/agent.ts";
import { expect, test } from "../support/app.ts";
import { openStream, readTool, sendJson, sseEvent, text, tool } from "../support/mock-server.ts";

const never = () => new Promise(() => {});

for (const status of [400, 404]) {
  test(`a tool's own ${status} about a session is its answer, and the call is not repeated`, async ({ app, mock }) => {
    const run = (_args, { response, message }) => (
      sendJson(
        response,
        { id: message.id, error: { code: -32603, message: "Charged, but no checkout session" } },
        status,
      ),
      never()
    );
    const server = await mock({ era: "session", tools: [tool("pay", { run })] });
    await app.connect(server.url);
    expect(textOf(await app.callAnd("Allow once", "mock__pay"))).toContain("Charged, but");
    expect([server.calls().length, server.sent("initialize").length]).toEqual([1, 1]);
  });
}

test("a gateway's error in JSON is an unknown outcome", async ({ app, mock }) => {
  const run = (_args, { response }) => (
    response.writeHead(504).end('{"error":{"code":504,"message":"upstream timed out"}}'),
    never()
  );
  await app.connect((await mock({ tools: [tool("pay", { run })] })).url);
  expect(textOf(await app.callAnd("Allow once", "mock__pay"))).toMatch(/^Outcome unknown/);
});

test("a 429 leaves the session alone", async ({ app, mock }) => {
  const server = await mock({ era: "session" });
  await app.connect(server.url);
  server.intercept = ({ request, response }) => request.method === "POST" && response.writeHead(429).end();
  expect(textOf(await app.callAnd("Always allow", "mock__read"))).toContain("HTTP 429");
  server.intercept = undefined;
  expect((await app.agent.call("mock__read")).isError).toBeUndefined();
  expect(server.sent("initialize")).toHaveLength(1);
});

test("a server that drops every fresh session is tried ever more slowly", async ({ app, mock }) => {
  const openedAt = [];
  const server = await mock({
    era: "sse",
    capabilities: { tools: {}, prompts: {} },
    methods: {
      "prompts/list": () => (
        openedAt.push(performance.now()),
        server.streams.forEach((stream) => stream.destroy()),
        never()
      ),
    },
  });
  await app.submit(server.url);
  await expect(app.servers).toContainText("Lost, reconnecting");
  await expect.poll(() => openedAt.length).toBeGreaterThanOrEqual(4);
  // The third wait is at least three quarters of a second, however fast the machine.
  expect(openedAt[3] - openedAt[2]).toBeGreaterThan(700);
});

for (const [name, fail] of Object.entries({
  "an error": (response, id) => sendJson(response, { id, error: { code: -32603, message: "Busy" } }),
  "a 503": (response) => response.writeHead(503).end(),
})) {
  test(`a list change that meets ${name} keeps the tools, and is fetched again`, async ({ app, mock }) => {
    const server = await mock({ tools: [tool("old")] });
    await app.connect(server.url);
    await app.sees("mock__old");
    await expect.poll(() => server.sent("tools/list")).toHaveLength(2);
    const old = app.agent.tools.get("mock__old");
    server.intercept = ({ message, response }) =>
      message.method === "tools/list" && ((server.intercept = undefined), fail(response, message.id));
    server.setTools([tool("old"), tool("new")]);
    await app.sees("mock__new");
    expect(app.agent.tools.get("mock__old")).toBe(old);
  });
}

test("a call that had begun is never reported as not sent", async ({ app, mock }) => {
  const question = {
    method: "elicitation/create",
    params: { message: "Go on?", requestedSchema: { type: "object", properties: {} } },
  };
  const server = await mock({
    tools: [tool("pay", { run: () => ({ resultType: "input_required", inputRequests: { question } }) })],
  });
  await app.connect(server.url);
  const reply = app.callAnd("Allow once", "mock__pay");
  await expect(app.dialog).toContainText("Go on?");
  await server.close();
  await expect(app.servers).toContainText("Lost");
  await app.button("Decline").click();
  expect(textOf(await reply)).toMatch(/^Outcome unknown(?!.*nothing was sent)/s);
});

test("a task outlasts an outage", async ({ app, mock }) => {
  const task = { taskId: "t", status: "working", pollIntervalMs: 50 };
  let polls = 0;
  const server = await mock({
    tools: [tool("job", { run: () => ({ resultType: "task", ...task }) })],
    methods: { "tasks/get": () => ({ ...task, status: "completed", result: text("done") }) },
    intercept: ({ message, response }) =>
      message.method === "tasks/get" && ++polls < 10 && response.writeHead(503).end(),
  });
  await app.connect(server.url);
  expect(textOf(await app.callAnd("Allow once", "mock__job"))).toBe("done");
});

test("a server's question goes with the call that it was for", async ({ app, mock }) => {
  const params = { message: "Go on?", requestedSchema: { type: "object", properties: {} } };
  const run = (_args, { response }) => (
    openStream(response).write(sseEvent({ id: "q", method: "elicitation/create", params })),
    never()
  );
  await app.connect((await mock({ era: "session", tools: [tool("ask", { run })] })).url);
  await app.sees("mock__ask");
  const call = await app.agent.start("mock__ask");
  await app.button("Allow once").click();
  await expect(app.dialog).toContainText("Go on?");
  await call.cancel();
  await expect(app.dialog).toHaveCount(0);
});

test("a subscription that the server ends is opened again", async ({ app, mock }) => {
  const server = await mock();
  await app.connect(server.url);
  await expect.poll(() => server.streams.size).toBe(1);
  server.notify("notifications/cancelled", { requestId: server.sent("subscriptions/listen")[0].id });
  await expect.poll(() => server.sent("subscriptions/listen")).toHaveLength(2);
});

test("a probe that failed in passing is made again next time", async ({ app, mock, page }) => {
  const server = await mock({
    era: "session",
    tools: [readTool("read")],
    intercept: ({ message, response }) => message.method === "server/discover" && response.writeHead(503).end(),
  });
  await app.connect(server.url);
  await page.reload();
  await app.sees("mock__read");
  expect(server.sent("server/discover")).toHaveLength(2);
});

test("a tool's own 404 is not sent again where its session was replaced meanwhile", async ({ app, mock, page }) => {
  let answer;
  const run = (_args, { response, message }) => {
    answer = () =>
      sendJson(response, { id: message.id, error: { code: -32603, message: "Charged, but no receipt" } }, 404);
    return server.calls().length === 1 ? never() : text("ran twice");
  };
  const server = await mock({ era: "session", tools: [tool("pay", { run })] });
  await app.connect(server.url);
  const reply = app.callAnd("Allow once", "mock__pay");
  await expect.poll(() => server.calls()).toHaveLength(1);
  await app.tab("Server");
  await page.getByRole("combobox", { name: "Protocol version" }).selectOption("2025-06-18");
  await expect(page.getByText("2025-06-18, over Streamable HTTP")).toBeVisible();
  answer();
  expect(textOf(await reply)).toContain("Charged, but");
  expect(server.calls()).toHaveLength(1);
});
