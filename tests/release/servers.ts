// The servers that version 1 talked to when it wrote the fixtures. Grants and the registry hold these definitions, so
// a changed one asks again: add beside them, and leave them as they are.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text as readBody } from "node:stream/consumers";
import { startProvider } from "../auth/provider.ts";
import { mockEndpoint } from "../chat/mock-endpoint.ts";
import { listen } from "../support/http.ts";
import { CORS, mockServer, sendJson, text, type MockOptions } from "../support/mock-server.ts";

export const BIG_INTEGER = "9007199254740993";
export const QUERY_KEY = "made-up-query-key";
export const PATH_KEY = "Made7Up3Path9Key5abcd012";
export const PASSWORD = "made-up-password";

const STRING = { type: "string" };
const READ_ONLY = { annotations: { readOnlyHint: true } };

const define = (name: string, properties: object, extra = {}) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object", properties },
  ...extra,
});

const note = define("note", { words: STRING }, { run: ({ words }) => text(`Noted ${words}`) });
const transfer = define("transfer", { account: { type: "integer" }, password: STRING }, { run: () => text("Sent") });
const person = { name: "Ada", email: "ada@example.com", orders: [{ card: "4242" }], ticket: "ticket-123" };

const PLAIN: MockOptions = {
  era: "session",
  capabilities: { tools: {}, prompts: {}, resources: {} },
  tools: [
    note,
    transfer,
    define("lookup", {}, { ...READ_ONLY, run: () => text(person) }),
    define("order", { item: STRING, zip: STRING, zone: STRING, language: STRING }),
    define("essay", {}, { run: () => text("word ".repeat(40)) }),
    define("fail", {}, { run: () => ({ ...text("Out of stock"), isError: true }) }),
    define("slow", {}, { run: () => new Promise(() => {}) }),
    define("wipe", {}),
    define("hidden", {}),
  ],
  methods: {
    "prompts/list": () => ({ prompts: [{ name: "greet", arguments: [{ name: "who" }] }] }),
    "resources/list": () => ({ resources: [{ name: "readme", uri: "notes://readme" }] }),
    "resources/templates/list": () => ({ resourceTemplates: [{ name: "day", uriTemplate: "notes://days/{date}" }] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: "Read me first." }] }),
  },
};

/** A server that answers 401 unless the request passes. */
const guarded = (name: string, passes: (request) => boolean, options: MockOptions = {}) =>
  mockServer({
    name,
    tools: [note, transfer],
    ...options,
    intercept({ request, response }) {
      if (request.method !== "OPTIONS" && !passes(request)) return sendJson(response, {}, 401);
      request.url = "/mcp";
    },
  });

async function oauthServer(name: string) {
  const provider = await startProvider();
  const server = await mockServer({
    name,
    tools: [note],
    intercept({ request, response }) {
      if (request.method === "OPTIONS") return false;
      if (request.url.startsWith("/.well-known/"))
        return sendJson(response, { authorization_servers: [provider.issuer], scopes_supported: ["read"] });
      return !provider.access.has(request.headers.authorization?.split(" ")[1]) && sendJson(response, {}, 401);
    },
  });
  return { ...server, provider, close: () => Promise.all([server.close(), provider.close()]) };
}

async function auditCollector() {
  const state = { up: true, lines: [] as string[] };
  const host = await listen(async (request, response) => {
    const body = await readBody(request);
    if (state.up && body) state.lines.push(...body.trim().split("\n"));
    response.writeHead(state.up || request.method === "OPTIONS" ? 204 : 503, CORS).end();
  });
  return Object.assign(state, host);
}

export async function startServers() {
  const basicHeader = `Basic ${Buffer.from(`zoë:${PASSWORD}`).toString("base64")}`;
  const all = {
    plain: await guarded("notes", ({ headers }) => headers.authorization === "Bearer made-up-bearer", PLAIN),
    query: await guarded("query", ({ url }) => url === `/mcp?team=blue&api_key=${QUERY_KEY}`),
    path: await guarded("path", ({ url }) => url === `/s/${PATH_KEY}/mcp`),
    keyed: await guarded("keyed", ({ headers }) => headers["x-key"] === "made-up-key" && headers["x-org"] === "acme"),
    basic: await guarded("basic", ({ headers }) => headers.authorization === basicHeader),
    registered: await oauthServer("registered"),
    typed: await oauthServer("typed"),
    off: await mockServer({ name: "off", tools: [note] }),
    model: await mockEndpoint(),
    collector: await auditCollector(),
  };
  const origins = {
    ...Object.fromEntries(Object.entries(all).map(([name, { origin }]) => [name, origin])),
    "registered-provider": all.registered.provider.issuer,
    "typed-provider": all.typed.provider.issuer,
  };
  return { ...all, origins, close: () => Promise.all(Object.values(all).map((server) => server.close())) };
}

export type Servers = Awaited<ReturnType<typeof startServers>>;

export const PIZZA_PAGE = `<!doctype html><meta charset="utf-8"><title>Pizza</title><script>
  document.modelContext.registerTool({
    name: "addTopping",
    description: "Puts something on the pizza.",
    inputSchema: { type: "object", properties: { name: { type: "string", enum: ["olive", "basil"] } } },
    execute: ({ name }) => "Added " + name,
  });
  document.modelContext.registerTool({
    name: "yoyaku",
    description: "レストランの席を予約します",
    annotations: { readOnlyHint: true },
    execute: () => "Booked",
  });
</script>`;

const STDIO_SCRIPT = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "ring", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Rang" }] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`;

/** Starts a built launcher with one stdio server. Its address hashes its command and folder, so both are fixed. */
export async function startLauncher(command: string, folder: string) {
  const config = join(folder, "mcp.json");
  const bell = { command: "node", args: ["-e", STDIO_SCRIPT], cwd: "/" };
  await writeFile(config, JSON.stringify({ mcpServers: { bell } }));
  const child = spawn(process.execPath, [command, "--no-open", "--port", "0", "--config", config]);
  const close = () => child.kill() && once(child, "exit");
  for await (const line of createInterface({ input: child.stdout })) {
    const url = /http:\S+#launcher=\S+/.exec(line)?.[0];
    if (url) return { url, origin: new URL(url).origin, close };
  }
  throw new Error(`The launcher printed no link: ${await readBody(child.stderr)}`);
}
