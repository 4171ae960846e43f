import { diagnose } from "../../src/mcp/diagnose.ts";
import { BridgeError } from "../../src/base/errors.ts";
import { textOf } from "../support/agent.ts";
import { expect, test } from "../support/app.ts";
import { freePort, listen } from "../support/http.ts";
import { CORS, sendJson, tool, type MockOptions } from "../support/mock-server.ts";

const allowing = (headers: string) => ({ ...CORS, "access-control-allow-headers": headers });

const failures: [string, MockOptions, string, string][] = [
  ["no CORS headers", { cors: {} }, "Closed to browsers (CORS)", "Access-Control-Allow-Origin: http://127.0.0.1"],
  [
    "a preflight that wants credentials",
    { intercept: ({ request, response }) => request.method === "OPTIONS" && response.writeHead(401).end() },
    "Closed to browsers (CORS)",
    "must answer OPTIONS with 204",
  ],
  [
    "a hidden session id",
    { era: "session", cors: { ...CORS, "access-control-expose-headers": "" } },
    "Closed to browsers (CORS)",
    "Access-Control-Expose-Headers: Mcp-Session-Id",
  ],
  [
    "a session header that is not allowed",
    { era: "session", cors: allowing("content-type") },
    "Closed to browsers (CORS)",
    "may not send the session's headers",
  ],
  [
    "2026 headers that are not allowed",
    { cors: allowing("content-type, mcp-protocol-version") },
    "Closed to browsers (CORS)",
    "Mcp-Method, Mcp-Name",
  ],
  [
    "an origin allow-list",
    {
      intercept: ({ request, response }) =>
        request.method !== "OPTIONS" && response.writeHead(403).end("Invalid Origin"),
    },
    "Refused by the server",
    "to its allowed origins",
  ],
  [
    "a 401",
    { intercept: ({ request, response }) => request.method === "POST" && response.writeHead(401).end() },
    "Sign-in needed",
    "Sign in",
  ],
  [
    "a web page",
    { intercept: ({ response }) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Hello</h1>") },
    "Not an MCP endpoint",
    "text/html",
  ],
  [
    "a gateway that is down",
    { intercept: ({ request, response }) => request.method !== "OPTIONS" && response.writeHead(502).end() },
    "Failed",
    "HTTP 502",
  ],
  [
    "only later versions",
    {
      intercept: ({ message, response }) =>
        message.method &&
        sendJson(
          response,
          { id: message.id, error: { code: -32022, message: "No", data: { supported: ["2031-01-01"] } } },
          400,
        ),
    },
    "Unsupported version",
    "speaks only 2031-01-01",
  ],
  [
    "an SSE endpoint on another origin",
    {
      era: "sse",
      intercept: ({ request, response }) =>
        request.method === "GET" &&
        response
          .writeHead(200, { "content-type": "text/event-stream" })
          .write("event: endpoint\ndata: http://internal.invalid/messages\n\n"),
    },
    "Failed",
    "http://internal.invalid/messages, another origin",
  ],
  [
    "an SSE endpoint without its proxy's path",
    {
      era: "sse",
      intercept: ({ request, response }) =>
        request.method === "GET" &&
        response.writeHead(200, { "content-type": "text/event-stream" }).write("event: endpoint\ndata: /astray\n\n"),
    },
    "Failed",
    "/astray, which answers 404",
  ],
];

for (const [name, options, title, advice] of failures) {
  test(`${name} explains itself`, async ({ app, mock, page }) => {
    await app.submit((await mock(options)).url);
    await expect(page.getByRole("heading", { name: title })).toBeVisible();
    await expect(page.getByRole("tabpanel")).toContainText(advice);
    await expect(app.servers).toContainText(title);
    await expect(page.locator("body")).not.toContainText("Failed to fetch");
  });
}

test("a closed port is unreachable", async ({ app, page }) => {
  await app.submit(`127.0.0.1:${await freePort()}/mcp`);
  await expect(page.getByRole("alert")).toContainText("Nothing answered at 127.0.0.1");
});

test("a site without CORS on its POST is still known not to be MCP", async ({ app, own, page }) => {
  const site = await own(
    listen((request, response) =>
      response
        .writeHead(
          request.method === "GET" ? 200 : 405,
          request.method === "GET" ? { ...CORS, "content-type": "text/html" } : {},
        )
        .end(),
    ),
  );
  await app.submit(`${site.origin}/docs`);
  await expect(page.getByRole("heading", { name: "Not an MCP endpoint" })).toBeVisible();
});

test("a 401 without CORS headers is still a sign-in, where the server publishes how", async ({ app, mock, page }) => {
  const server = await mock({
    cors: {},
    intercept: ({ request, response }) => {
      if (request.method === "OPTIONS") return response.writeHead(204, CORS).end();
      if (!request.url.startsWith("/.well-known/oauth-protected-resource")) return response.writeHead(401).end();
      return response
        .writeHead(200, { ...CORS, "content-type": "application/json" })
        .end(JSON.stringify({ resource: server.url, authorization_servers: [server.origin] }));
    },
  });
  await app.submit(server.url);
  await expect(page.getByRole("heading", { name: "Sign-in needed" })).toBeVisible();
});

test("a version header that CORS refuses is left out, with a warning", async ({ app, mock, page }) => {
  const server = await mock({ era: "session", cors: allowing("content-type, mcp-session-id") });
  await app.connect(server.url);
  expect(textOf(await app.callAnd("Allow once", "mock__read", { n: 1 }))).toBe('{"n":1}');
  await app.tab("Server");
  await expect(page.getByText("lacks MCP-Protocol-Version")).toBeVisible();
});

test("a parameter header that CORS refuses is named", async ({ app, mock }) => {
  const inputSchema = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };
  const server = await mock({
    tools: [tool("deploy", { inputSchema })],
    cors: allowing("content-type, mcp-protocol-version, mcp-method, mcp-name"),
  });
  await app.connect(server.url);
  expect(textOf(await app.callAnd("Allow once", "mock__deploy", { region: "eu" }))).toContain("lacks mcp-param-region");
  expect(server.calls()).toEqual([]);
});

test("what only a public page meets is told apart", async () => {
  const failed = { stateless: new BridgeError("network", ""), session: new BridgeError("network", "") };
  const codeFor = async (url: string, permission: PermissionState, answers = false) => {
    const probes = {
      page: { origin: "https://gangway.example", answers: async () => answers, permission: async () => permission },
      offersSignIn: async () => false,
    };
    return (await diagnose(url, failed, probes)).code;
  };
  expect(await codeFor("http://server.example/mcp", "granted")).toBe("mixed-content");
  expect(await codeFor("http://localhost:3000/mcp", "denied")).toBe("local-network");
  expect(await codeFor("http://localhost:3000/mcp", "granted", true)).toBe("cors");
  expect(await codeFor("http://localhost:3000/mcp", "granted")).toBe("unreachable");
});
