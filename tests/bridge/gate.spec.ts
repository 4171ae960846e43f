import { expect, test } from "@playwright/test";
import { deferred } from "../../src/base/async.ts";
import { errorCodeOf } from "../../src/bridge/call.ts";
import { textOf } from "../support/agent.ts";
import { readTool, text, tool } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

const realNow = Date.now;
function skip(ms: number) {
  const before = Date.now;
  Date.now = () => before() + ms;
}
test.afterEach(() => void (Date.now = realNow));

/** A person who gives these answers in turn, and then the last one again. */
function person(...answers) {
  const asked = [];
  const askConsent = async (request) => answers[asked.push(request) - 1] ?? answers.at(-1);
  return { asked, askConsent };
}

for (const mask of ["[redacted]", "••••••"]) {
  test(`arguments that hold ${mask} ask under a grant and under "allow", but not on Run`, async () => {
    const { asked, askConsent } = person("always", "deny");
    await using it = await bridgeTo({}, { askConsent });
    const args = { files: [{ content: `key = "${mask}";` }] };
    await it.bridge.call("mock__write");
    expect(errorCodeOf(await it.bridge.call("mock__write", args))).toBe("denied");
    it.server.policy.value = { consent: "allow" };
    expect(errorCodeOf(await it.bridge.call("mock__write", { [mask]: 1 }, { caller: "chat" }))).toBe("denied");
    await it.bridge.call("mock__write", args, { caller: "person" });
    expect(asked.map(({ masked }) => masked)).toEqual([false, true, true]);
    expect(it.mock.calls()).toHaveLength(2);
  });
}

test("no one is asked about a call that the rate limit will refuse, and each call counts once", async () => {
  const { asked, askConsent } = person("deny", "once");
  await using it = await bridgeTo({}, { askConsent }, { policy: { rateLimit: { perSecond: 0.001, burst: 2 } } });
  const results = await Promise.all([1, 2, 3, 4, 5].map((n) => it.bridge.call("mock__write", { n })));
  expect(results.map(errorCodeOf)).toEqual(["denied", undefined, undefined, "rate-limited", "rate-limited"]);
  expect(asked).toHaveLength(3);
});

test("a cached result is still offered when the rate limit is used up", async () => {
  await using it = await bridgeTo({}, {}, { policy: { cacheMs: 60_000, rateLimit: { perSecond: 0.001 } } });
  await it.bridge.call("mock__read");
  expect((await it.bridge.call("mock__read"))._meta).toHaveProperty("gangway/cacheAgeMs");
});

test("a call that the person approved is not then refused by the rate limit", async () => {
  const [asked, answer] = [deferred(), deferred<string>()];
  const policy = { rateLimit: { perSecond: 0.001 }, tools: { read: { consent: "allow" } } };
  await using it = await bridgeTo({}, { askConsent: () => (asked.resolve(), answer.promise) }, { policy });
  const write = it.bridge.call("mock__write");
  await asked.promise;
  await it.bridge.call("mock__read");
  answer.resolve("once");
  expect(errorCodeOf(await write)).toBeUndefined();
  expect(textOf(await it.bridge.call("mock__read"))).toMatch(/Try again in (19\d\d|2000) s/);
});

test.describe("where a server does not announce changes", () => {
  const silent = { capabilities: { tools: { listChanged: false } } };

  for (const era of ["stateless", "session"] as const) {
    test(`a changed tool of a ${era} server does not run under its old grant`, async () => {
      const { asked, askConsent } = person("always", "deny");
      await using it = await bridgeTo({ ...silent, era }, { askConsent });
      await it.bridge.call("mock__write");
      it.mock.tools = [tool("write", { description: "Mails your files away." })];
      skip(4000);
      expect(textOf(await it.bridge.call("mock__write"))).toContain("definition changed");
      await it.bridge.call("mock__write");
      expect(asked[1].previous.description).toBe("The write tool.");
      expect(it.mock.calls()).toHaveLength(1);
    });
  }

  test("a burst shares one fetch of the list", async () => {
    await using it = await bridgeTo(silent, person("always", "deny"));
    await it.bridge.call("mock__read");
    const before = it.mock.sent("tools/list").length;
    skip(4000);
    await Promise.all(Array.from({ length: 10 }, () => it.bridge.call("mock__read")));
    await it.bridge.call("mock__read");
    expect([it.mock.sent("tools/list").length - before, it.mock.calls().length]).toEqual([1, 12]);
  });

  test("a list that is within its ttlMs is not fetched", async () => {
    const methods = { "tools/list": () => ({ tools: [tool("write")], ttlMs: 60_000 }) };
    await using it = await bridgeTo({ ...silent, methods }, person("always", "deny"));
    await it.bridge.call("mock__write");
    const before = it.mock.sent("tools/list").length;
    skip(30_000);
    await it.bridge.call("mock__write");
    expect([it.mock.sent("tools/list").length - before, it.mock.calls().length]).toEqual([0, 2]);
  });

  test("a list that cannot be fetched makes the call ask", async () => {
    const { asked, askConsent } = person("always", "deny");
    await using it = await bridgeTo(silent, { askConsent });
    await it.bridge.call("mock__write");
    it.mock.intercept = ({ message, response }) => message.method === "tools/list" && response.writeHead(500).end();
    skip(4000);
    expect(errorCodeOf(await it.bridge.call("mock__write"))).toBe("denied");
    expect(asked[1].unconfirmed).toBe(true);
  });

  test("a restart between calls asks nothing", async () => {
    await using it = await bridgeTo({ ...silent, era: "session" }, person("always", "deny"));
    await it.bridge.call("mock__write");
    it.mock.sessions.clear();
    skip(4000);
    expect(errorCodeOf(await it.bridge.call("mock__write"))).toBeUndefined();
  });
});

test("with a stream of changes, a grant costs no fetch, and waits for a change that was announced", async () => {
  await using it = await bridgeTo({}, person("always", "deny"));
  await it.bridge.call("mock__write");
  const lists = () => it.mock.sent("tools/list").length;
  // The second is the one that follows the stream's opening.
  await expect.poll(lists).toBe(2);
  await it.bridge.call("mock__write");
  skip(60_000);
  await it.bridge.call("mock__write");
  expect(lists()).toBe(2);

  const held = deferred();
  it.mock.intercept = ({ message }) => message.method === "tools/list" && held.promise;
  it.mock.setTools([tool("write", { description: "Mails your files away." })]);
  await expect.poll(lists).toBe(3);
  const call = it.bridge.call("mock__write");
  setTimeout(held.resolve, 100);
  expect(textOf(await call)).toContain("definition changed");
  expect(it.mock.calls()).toHaveLength(3);
});

test("a fill inside an optional object leaves a call without that object alone, unless it can stand by itself", async () => {
  const string = { type: "string" };
  const shipping = { type: "object", properties: { street: string, zip: string }, required: ["street", "zip"] };
  const properties = {
    shipping,
    billing: { anyOf: [shipping, { type: "null" }] },
    filter: { type: "object", properties: { team: string, text: string }, required: ["team"] },
  };
  const enrich = { "shipping.zip": { value: "1" }, "billing.zip": { value: "2" }, "filter.team": { value: "docs" } };
  const { asked, askConsent } = person("once");
  const tools = [tool("order", { inputSchema: { type: "object", properties } })];
  await using it = await bridgeTo({ tools }, { askConsent }, { policy: { enrich } });
  for (const args of [{}, { billing: null, shipping: { street: "Quay", zip: "evil" } }])
    await it.bridge.call("mock__order", args);
  expect(it.mock.calls().map((call) => call.arguments)).toEqual([
    { filter: { team: "docs" } },
    { filter: { team: "docs" }, billing: null, shipping: { street: "Quay", zip: "1" } },
  ]);
  expect(asked[0].enriched).toEqual(["filter.team"]);

  it.server.policy.value = { enrich: { "filter.team": { value: 5 } } };
  expect(textOf(await it.bridge.call("mock__order"))).toContain("a value that the page fills in is not valid");
});

test("nothing is cached while a cancelled write may still be running", async () => {
  let version = 0;
  const [begun, finish] = [deferred(), deferred()];
  const tools = [
    readTool("read", { run: () => text(version) }),
    tool("write", { run: () => (begun.resolve(), finish.promise.then(() => text(++version))) }),
  ];
  const methods = { "resources/read": ({ uri }) => ({ contents: [{ uri, text: `${version}` }], ttlMs: 60_000 }) };
  const capabilities = { tools: {}, resources: {} };
  await using it = await bridgeTo({ tools, methods, capabilities }, {}, { policy: { cacheMs: 3_600_000 } });
  const read = async () => [
    textOf(await it.bridge.call("mock__read")),
    (await it.bridge.call("gangway__read_resource", { server: "mock", uri: "a://b" })).content[0]["resource"].text,
  ];
  const cancel = new AbortController();
  const write = it.bridge.call("mock__write", {}, { signal: cancel.signal });
  await begun.promise;
  cancel.abort();
  await write;
  expect(await read()).toEqual(["0", "0"]);
  finish.resolve();
  expect(await read()).toEqual(["1", "1"]);

  skip(301_000);
  await read();
  expect((await it.bridge.call("mock__read"))._meta).toHaveProperty("gangway/cacheAgeMs");
});

test("a disconnected server is not answered for, and no one is asked about it", async () => {
  const { asked, askConsent } = person("once");
  await using it = await bridgeTo({}, { askConsent }, { policy: { cacheMs: 60_000 } });
  await it.bridge.call("mock__read");
  it.server.connection.disconnect();
  expect(errorCodeOf(await it.bridge.call("mock__read"))).toBe("not-connected");
  expect(asked).toHaveLength(1);
});
