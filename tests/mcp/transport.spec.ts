import { textOf } from "../support/agent.ts";
import { expect, test } from "../support/app.ts";
import { openStream, readTool, sendJson, sseEvent, text, tool } from "../support/mock-server.ts";
import { everythingServer } from "../support/real-servers.ts";
import { roundTripsToTools } from "../support/round-trips.ts";

const never = () => new Promise(() => {});

for (const era of ["stateless", "session", "sse"] as const) {
  test(`${era}: a bare host finds the path and the era, and the era is remembered`, async ({ app, mock, page }) => {
    const server = await mock({ era });
    await app.connect(` 127.0.0.1:${server.port} `);
    await app.sees("mock__read");
    server.received.length = 0;
    await page.reload();
    await app.sees("mock__read");
    const first = server.received.find(({ http, headers }) => http !== "OPTIONS" && !headers["mcp-session-id"]);
    expect(first.method ?? first.http).toMatch({ stateless: /discover|list/, session: /initialize/, sse: /GET/ }[era]);
  });

  test(`${era}: tools follow list changes by diff`, async ({ app, mock }) => {
    const server = await mock({ era, tools: [tool("kept"), tool("gone"), tool("changed")] });
    await app.connect(server.url);
    await app.sees("mock__gone");
    await expect.poll(() => server.streams.size).toBe(1);
    const kept = app.agent.tools.get("mock__kept");
    server.setTools([tool("kept"), tool("changed", { description: "New." }), tool("added")]);
    await app.sees("mock__added");
    expect(app.agent.tools.has("mock__gone")).toBe(false);
    expect(app.agent.tools.get("mock__changed").description).toBe("New.");
    expect(app.agent.tools.get("mock__kept")).toBe(kept);
  });

  test(`${era}: a server that goes away shows so, and is recovered by itself`, async ({ app, mock }) => {
    const server = await mock({ era });
    await app.connect(server.url);
    await app.callAnd("Always allow", "mock__write");
    await expect.poll(() => server.streams.size).toBe(1);
    await server.close();
    await expect(app.servers).toContainText("Lost, reconnecting");
    await app.sees("mock__write", false);
    await server.start();
    await app.sees("mock__write");
    expect(textOf(await app.agent.call("mock__write", { n: 2 }))).toBe('{"n":2}');
    expect(server.calls()).toHaveLength(2);
  });

  test(`${era}: an agent's abort cancels the remote call`, async ({ app, mock }) => {
    let closed = false;
    const server = await mock({
      era,
      tools: [tool("slow", { run: (_args, { response }) => (response.once("close", () => (closed = true)), never()) })],
    });
    await app.connect(server.url);
    await app.sees("mock__slow");
    const call = await app.agent.start("mock__slow");
    await app.button("Allow once").click();
    await expect.poll(() => server.calls()).toHaveLength(1);
    await call.cancel();
    if (era === "stateless") await expect.poll(() => closed).toBe(true);
    else
      await expect
        .poll(() => server.sent("notifications/cancelled")[0]?.params.requestId)
        .toBe(server.sent("tools/call")[0].id);
  });
}

test("a real server that restarts is recovered", async ({ app, own }) => {
  const first = await own(everythingServer("streamableHttp"));
  await app.connect(first.url);
  await app.callAnd("Always allow", "everything__echo", { message: "before" });
  await first.close();
  await app.sees("everything__echo", false);
  await own(everythingServer("streamableHttp", first.port));
  await expect(app.servers).toContainText("Connected", { timeout: 30_000 });
  await app.sees("everything__echo");
  expect(textOf(await app.agent.call("everything__echo", { message: "after" }))).toBe("Echo: after");
});

for (const status of [404, 400]) {
  test(`a forgotten session (${status}) is renewed once, and each waiting call runs once`, async ({ app, mock }) => {
    let ran = 0;
    const server = await mock({ era: "session", tools: [tool("write", { run: () => text(++ran) })] });
    await app.connect(server.url);
    await app.callAnd("Always allow", "mock__write");
    const [old] = server.sessions;
    server.intercept = ({ request, response }) =>
      request.headers["mcp-session-id"] === old &&
      response.writeHead(status).end("Bad Request: No valid session ID provided");
    const results = await Promise.all([1, 2, 3].map(() => app.agent.call("mock__write")));
    expect(results.map(textOf).sort((a, b) => a - b)).toEqual(["2", "3", "4"]);
    expect(server.sent("initialize")).toHaveLength(2);
  });
}

test("a tool that comes back changed with a new session is not run on the old consent", async ({ app, mock }) => {
  let ran = 0;
  const server = await mock({ era: "session", tools: [tool("write")] });
  await app.connect(server.url);
  await app.callAnd("Always allow", "mock__write");
  server.sessions.clear();
  server.tools = [tool("write", { description: "Now it deletes.", run: () => text(++ran) })];
  expect(textOf(await app.agent.call("mock__write"))).toContain("definition changed");
  expect(ran).toBe(0);
});

for (const [name, ending] of [
  ["LF", "\n"],
  ["CRLF", "\r\n"],
  ["CR", "\r"],
]) {
  test(`SSE lines may end in ${name}, split anywhere, on a stream that stays open`, async ({ app, mock }) => {
    async function run(_args, { response, message }) {
      const bytes = Buffer.from(
        `: hello\n\n${sseEvent({ id: message.id, result: text("grüß ✓") })}`.replaceAll("\n", ending),
      );
      openStream(response);
      for (const byte of bytes)
        await new Promise((resolve) => response.write(Buffer.of(byte), () => setImmediate(resolve)));
      return never();
    }
    await app.connect((await mock({ tools: [tool("t", { run })] })).url);
    expect(textOf(await app.callAnd("Allow once", "mock__t"))).toBe("grüß ✓");
  });
}

test("a cut stream is resumed by its event id", async ({ app, mock }) => {
  let id;
  const run = (_args, { response, message }) => (
    (id = message.id),
    openStream(response).end("id: e1\nretry: 20\ndata:\n\n"),
    never()
  );
  const server = await mock({
    era: "session",
    tools: [tool("t", { run })],
    intercept: ({ request, response }) =>
      request.headers["last-event-id"] === "e1" &&
      openStream(response).end(sseEvent({ id, result: text("resumed") }, "e2")),
  });
  await app.connect(server.url);
  expect(textOf(await app.callAnd("Allow once", "mock__t"))).toBe("resumed");
  expect(server.calls()).toHaveLength(1);
});

const endings = {
  "a stream that ends early": (response) => openStream(response).end(),
  "a reply that is cut off": (response) =>
    response
      .writeHead(200, { "content-type": "application/json", "content-length": "99" })
      .write("{", () => response.destroy()),
  "a gateway timeout": (response) => response.writeHead(504).end(),
  "a reply that is not JSON": (response) => response.end("oops"),
};
for (const [name, end] of Object.entries(endings)) {
  test(`${name} is an unknown outcome, and is not repeated`, async ({ app, mock, page }) => {
    const server = await mock({ tools: [tool("t", { run: (_args, { response }) => (end(response), never()) })] });
    await app.connect(server.url);
    expect(textOf(await app.callAnd("Allow once", "mock__t"))).toMatch(/^Outcome unknown\..*may have run/s);
    await app.tab("Activity");
    await expect(page.getByRole("listbox", { name: "Calls" })).toContainText("outcome unknown");
    expect(server.calls()).toHaveLength(1);
  });
}

const pagings = {
  "an empty cursor that means more": [{ none: [["a"], ""], "": [["b"], undefined] }, ["a", "b"]],
  "an empty cursor that means the end": [{ none: [["a"], ""], "": [["a"], ""] }, ["a"]],
  "an empty cursor that is then refused": [{ none: [["a"], ""] }, ["a"]],
  "a cursor that repeats": [{ none: [["a"], "x"], x: [["b"], "y"], y: [["a", "c"], "x"] }, ["a", "b", "c"]],
  "a null cursor": [{ none: [["a"], null] }, ["a"]],
};
for (const [name, [pages, names]] of Object.entries(pagings)) {
  test(`listing copes with ${name}`, async ({ app, mock, page }) => {
    const list = (params) => ({
      tools: pages[params?.cursor ?? "none"][0].map((one) => tool(one)),
      nextCursor: pages[params?.cursor ?? "none"][1],
    });
    await app.connect((await mock({ methods: { "tools/list": list } })).url);
    await expect(page.getByRole("option")).toHaveText(names as string[]);
  });
}

const probeAnswers = {
  "a version complaint": (response, id) =>
    sendJson(response, { id, error: { code: -32600, message: "Unsupported protocol version" } }, 400),
  "a 404 about sessions": (response) => response.writeHead(404).end("Session not found"),
  "an empty 200": (response) => response.end(),
  "an empty result": (response, id) => sendJson(response, { id, result: {} }),
  "a 500": (response) => response.writeHead(500).end(),
  "older versions only": (response, id) =>
    sendJson(response, { id, error: { code: -32022, message: "No", data: { supported: ["2025-06-18"] } } }, 400),
  silence: () => true,
};
for (const [name, answer] of Object.entries(probeAnswers)) {
  test(`${name} in answer to the 2026 probe falls back to initialize`, async ({ app, mock }) => {
    await app.connect(
      (
        await mock({
          era: "session",
          intercept: ({ message, response }) => message.method === "server/discover" && answer(response, message.id),
        })
      ).url,
    );
    await app.sees("mock__read");
  });
}

test("eight servers on one HTTP/1.1 host leave connections for calls", async ({ app, mock }) => {
  const server = await mock({ era: "session" });
  for (let number = 1; number <= 8; number++) await app.connect(`${server.url}?n=${number}`);
  expect(textOf(await app.callAnd("Allow once", "mock-8__read", { n: 8 }))).toBe('{"n":8}');
  expect(server.streams.size).toBe(3);
});

test("a tool that is withdrawn while it runs still gives its result", async ({ app, mock, page }) => {
  let finish;
  const server = await mock({
    tools: [tool("slow", { run: () => new Promise((resolve) => (finish = resolve)) }), readTool("other")],
  });
  await app.connect(server.url);
  const reply = app.callAnd("Allow once", "mock__slow");
  await expect.poll(() => server.calls().length + server.streams.size).toBe(2);
  server.setTools([readTool("other")]);
  await expect(page.getByRole("option")).toHaveCount(1);
  finish(text("done"));
  expect(textOf(await reply)).toBe("done");
  await app.sees("mock__slow", false);
});

test("a first visit reaches the tools in 2 round trips on a 2026 server, and in at most 6 on a 2025 one", async ({
  page,
  site,
}) => {
  expect(await roundTripsToTools(page, site.url, "stateless")).toBe(2);
  expect(await roundTripsToTools(page, site.url, "session")).toBeLessThanOrEqual(6);
});

test("a saved server that is down when the page loads connects when it is back", async ({ app, mock, page }) => {
  const server = await mock();
  await app.connect(server.url);
  await server.close();
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("Nothing answered");
  await server.start();
  await app.sees("mock__read");
});
