import { expect, test } from "@playwright/test";
import { deferred } from "../../src/base/async.ts";
import { perform, promptGet, rawRequest, resourceRead } from "../../src/bridge/operations.ts";
import { textOf } from "../support/agent.ts";
import { readTool, sendJson, text, tool } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

const PERSON = { caller: "person" } as const;
const LIBRARY = {
  capabilities: { tools: {}, prompts: {}, resources: {} },
  methods: {
    "prompts/list": () => ({ prompts: [{ name: "greet" }] }),
    "resources/list": () => ({ resources: [] }),
    "resources/templates/list": () => ({ resourceTemplates: [] }),
    "prompts/get": ({ arguments: args }) => ({
      description: "A greeting",
      messages: [{ role: "assistant", content: { type: "text", text: JSON.stringify(args) } }],
    }),
    "resources/read": ({ uri }) => ({ ttlMs: 60_000, contents: [{ uri, blob: btoa("email: ann@example.com") }] }),
  },
};
const REDACTING = { policy: { redact: [{ key: "email" }] } };
const greeting = { server: "mock", name: "greet", arguments: { email: "ann@example.com" } };

test("an agent's prompt is one record, under its server's rules, with its time on the network", async () => {
  await using it = await bridgeTo(LIBRARY, {}, REDACTING);
  expect(textOf(await it.bridge.call("gangway__get_prompt", greeting))).toContain('{"email":"[redacted]"}');
  expect(it.mock.sent("prompts/get")[0].params.arguments).toEqual(greeting.arguments);
  expect(it.records).toMatchObject([{ tool: "get_prompt", outcome: "ok", delivery: "answered" }]);
  expect(it.records[0].networkMs).toBeGreaterThan(0);
  expect(JSON.stringify(it.records)).not.toContain("ann@");
});

test("a server's rules hold where a fill chooses that server", async () => {
  await using it = await bridgeTo(LIBRARY, {}, REDACTING);
  it.bridge.catalogue.sourceNamed("gangway").policy.value = { enrich: { server: { value: "mock" } } };
  expect(textOf(await it.bridge.call("gangway__get_prompt", { ...greeting, server: undefined }))).toContain(
    "[redacted]",
  );
  expect(JSON.stringify(it.records)).not.toContain("ann@");
});

test("a prompt over its server's rate limit is refused, not an error", async () => {
  await using it = await bridgeTo(LIBRARY, {}, { policy: { rateLimit: { perSecond: 0.001, burst: 1 } } });
  for (let time = 0; time < 2; time++) await it.bridge.call("gangway__get_prompt", greeting);
  expect(it.records[1]).toMatchObject({ outcome: "refused", error: "rate-limited", delivery: "unsent" });
  expect(it.mock.sent("prompts/get")).toHaveLength(1);
});

test("the bench's reads and prompts are redacted and recorded, and keep their form", async () => {
  await using it = await bridgeTo(LIBRARY, {}, REDACTING);
  const read = () => perform(it.bridge, resourceRead(it.server, "a://b"), PERSON);
  expect(await read()).toMatchObject({
    result: { ttlMs: 60_000, contents: [{ uri: "a://b", blob: btoa("email: [redacted]") }] },
  });
  await read();
  expect(await perform(it.bridge, promptGet(it.server, "greet", greeting.arguments), PERSON)).toMatchObject({
    result: {
      description: "A greeting",
      messages: [{ role: "assistant", content: { text: '{"email":"[redacted]"}' } }],
    },
  });
  expect(it.records.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    "resources/read ok",
    "resources/read cached",
    "prompts/get ok",
  ]);
});

test("a raw request is sent as written, redacted and recorded, and a write is recorded first", async () => {
  const ahead = [];
  const ended = [];
  const auditSink = { commit: async (record) => void ahead.push(record), append: (record) => ended.push(record) };
  await using it = await bridgeTo({}, { auditSink }, REDACTING);
  const raw = (method, params) => perform(it.bridge, rawRequest(it.server, method, params), PERSON);
  expect(await raw("tools/call", { name: "hidden", arguments: { email: "a@b" }, extra: 1 })).toMatchObject({
    result: text({ email: "[redacted]" }),
  });
  expect(it.mock.sent("tools/call")[0].params).toMatchObject({ arguments: { email: "a@b" }, extra: 1 });
  expect(await raw("no/such", {})).toMatchObject({ result: { error: { code: -32601 } } });
  await raw("tools/list", {});
  expect(ahead.map(({ tool }) => tool)).toEqual(["hidden", "no/such"]);
  expect(ended.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    "hidden ok",
    "no/such error",
    "tools/list ok",
  ]);
});

test("a stage cannot send a call twice, or after it has returned", async () => {
  let late;
  const stages = [
    async (call, next) => {
      if (call.args.twice) return next(call).then(() => next(call));
      late = () => next(call);
      return text("mine");
    },
  ];
  await using it = await bridgeTo({}, { stages });
  expect(textOf(await it.bridge.call("mock__write", { twice: true }))).toContain("called next twice");
  await it.bridge.call("mock__write", {});
  await expect(late()).rejects.toThrow("after it had returned");
  expect(it.mock.calls()).toHaveLength(1);
  expect(it.records[0]).toMatchObject({ delivery: "answered", outcome: "error" });
});

const answering =
  (status: number) =>
  ({ response }) =>
    response.writeHead(status).end();
const asking = ({ response, message }) =>
  sendJson(response, { id: message.id, result: { resultType: "input_required", requestState: "1" } });

for (const [what, replies, delivery, outcome] of [
  ["a result", [], "answered", "ok"],
  [
    "a JSON-RPC error",
    [({ response, message }) => sendJson(response, { id: message.id, error: { code: 1 } })],
    "answered",
    "error",
  ],
  ["HTTP 400", [answering(400)], "answered", "error"],
  ["HTTP 401", [answering(401)], "unsent", "refused"],
  ["HTTP 408", [answering(408)], "unknown", "unknown"],
  ["HTTP 429", [answering(429)], "unsent", "refused"],
  ["HTTP 502", [answering(502)], "unknown", "unknown"],
  ["a dropped connection", [({ response }) => response.destroy()], "unknown", "unknown"],
  ["a reply that is not JSON-RPC", [({ response }) => response.end("<html>")], "unknown", "unknown"],
  ["a round of input, then a result", [asking], "answered", "ok"],
  ["a round of input, then HTTP 401", [asking, answering(401)], "unknown", "unknown"],
] as const) {
  test(`a write that meets ${what} is ${delivery}`, async () => {
    const script = [...replies];
    const intercept = (exchange) => exchange.message.method === "tools/call" && script.shift()?.(exchange);
    await using it = await bridgeTo({ intercept });
    const result = await it.bridge.call("mock__write");
    expect(it.records).toMatchObject([{ delivery, outcome }]);
    expect(textOf(result).includes("Outcome unknown")).toBe(delivery === "unknown");
  });
}

test("a call to a server that has stopped listening is unsent", async () => {
  await using it = await bridgeTo({ intercept: ({ response }) => void response.setHeader("connection", "close") });
  await it.mock.close();
  expect(textOf(await it.bridge.call("mock__write", {}, PERSON))).toContain("nothing is listening there");
  expect(it.records).toMatchObject([{ delivery: "unsent", outcome: "refused" }]);
});

test("a write that is cancelled is unsent before it leaves, and unknown after", async () => {
  const before = new AbortController();
  const after = new AbortController();
  await using it = await bridgeTo({ tools: [tool("write", { run: () => new Promise(() => after.abort()) })] });
  await it.bridge.call("mock__write", {}, { signal: before.signal, onDelivery: async () => before.abort() });
  await it.bridge.call("mock__write", {}, { signal: after.signal });
  expect(it.records).toMatchObject([
    { delivery: "unsent", outcome: "cancelled" },
    { delivery: "unknown", outcome: "unknown" },
  ]);
});

test("a read that shares another's request shares its fate", async () => {
  const intercept = ({ message, response }) =>
    message.method === "tools/call" && setTimeout(() => response.destroy(), 50);
  await using it = await bridgeTo(
    { tools: [readTool("read")], intercept },
    {},
    { policy: { cacheMs: 1000, consent: "allow" } },
  );
  await Promise.all([it.bridge.call("mock__read"), it.bridge.call("mock__read")]);
  expect(it.mock.calls()).toHaveLength(1);
  expect(it.records.map(({ delivery }) => delivery)).toEqual(["unknown", "unknown"]);
});

test("a call does not leave once the stage that passed it on has given up", async () => {
  const consent = deferred<"once">();
  const asked = deferred();
  const stages = [(call, next) => Promise.race([next(call), asked.promise.then(() => text("Too slow."))])];
  const askConsent = () => (asked.resolve(), consent.promise);
  await using it = await bridgeTo({}, { stages, askConsent });
  expect(textOf(await it.bridge.call("mock__write"))).toBe("Too slow.");
  consent.resolve("once");
  await it.bridge.call("mock__read", {}, PERSON);
  expect(it.mock.calls().map(({ name }) => name)).not.toContain("write");
});

test("while a write waits for a sign-in, it is stored as unsent, and as unknown again before it is resent", async () => {
  const stored = [];
  const auditSink = { commit: async ({ delivery }) => void stored.push(delivery), append() {} };
  const intercept = ({ message, response }) =>
    message.method === "tools/call" && stored.length === 1 && response.writeHead(401).end();
  await using it = await bridgeTo({ intercept }, { auditSink, askSignIn: async () => true });
  await it.bridge.call("mock__write");
  expect(stored).toEqual(["unknown", "unsent", "unknown"]);
});
