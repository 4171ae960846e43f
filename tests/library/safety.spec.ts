import { text as readBody } from "node:stream/consumers";
import { textOf } from "../support/agent.ts";
import { test as base, expect } from "../support/app.ts";
import { listen } from "../support/http.ts";
import { openSite, serveSite } from "../support/library.ts";
import { CORS, readTool, text, tool } from "../support/mock-server.ts";

declare const gangway: typeof import("../../src/library.ts");

const test = base.extend({
  page: async ({ page, own }, use) => {
    await openSite(page, (await own(serveSite())).origin);
    await use(page);
  },
});

test("a site's credentials end with its connection", async ({ page, mock }) => {
  const server = await mock();
  await page.evaluate(async (url) => {
    const first = gangway.createBridge({ register: false, policy: { consent: "allow" } });
    await first.connect(url, { credentials: { bearer: "first-user-token" } });
    await first.call("mock__read");
    const second = gangway.createBridge({ policy: { consent: "allow" } });
    await second.connect(url);
    await second.call("mock__read");
  }, server.url);
  expect(server.sent("tools/call").map(({ headers }) => headers.authorization)).toEqual([
    "Bearer first-user-token",
    undefined,
  ]);
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain("first-user-token");
});

test("a policy that changes while consent is pending holds, for a cached result too", async ({ page, mock }) => {
  const results = await page.evaluate(
    async (url) => {
      let change = () => {};
      const bridge = gangway.createBridge({ askConsent: () => (change(), "once") });
      const server = await bridge.connect(url, { policy: { cacheMs: 60_000 } });
      const after = (policy) => (
        (change = () => server.setPolicy({ cacheMs: 60_000, ...policy })),
        bridge.call("mock__read", { pin: 1 })
      );
      return [await after({}), await after({ redact: [{ key: "pin" }] }), await after({ consent: "block" })];
    },
    (await mock()).url,
  );
  expect(results.map(textOf)).toEqual(['{"pin":1}', '{"pin":"[redacted]"}', expect.stringContaining("blocked")]);
});

test("arguments are taken as they were at the call, and a filled-in key is not echoed back", async ({ page, mock }) => {
  const server = await mock({
    tools: [tool("write"), tool("fail", { run: ({ apiKey }) => Promise.reject(new Error(`Bad key ${apiKey}`)) })],
  });
  const results = await page.evaluate(async (url) => {
    const bridge = gangway.createBridge({ policy: { consent: "allow" } });
    await bridge.connect(url, { policy: { tools: { fail: { enrich: { apiKey: { value: "sk-live-12345678" } } } } } });
    const args = { n: 0 };
    const cycle = {};
    return Promise.all([
      ...[1, 2].map((n) => bridge.call("mock__write", Object.assign(args, { n }))),
      bridge.call("mock__fail"),
      bridge.call("mock__write", Object.assign(cycle, { cycle })),
    ]);
  }, server.url);
  expect(results.map(textOf)).toEqual([
    '{"n":1}',
    '{"n":2}',
    expect.stringMatching(/Bad key •+$/),
    expect.stringContaining("nest more than 200 deep"),
  ]);
});

test("a mistake in a policy is refused with its name", async ({ page }) => {
  const mistakes = [
    { enabled: null },
    { redact: ["card"] },
    { redact: [{ pattern: "(" }] },
    { enrich: { team: "docs" } },
    { rateLimit: { perSecond: 0 } },
    { tools: { pay: { blocked: true } } },
  ];
  const messages = await page.evaluate(
    (all) =>
      all.map((policy) => {
        try {
          return gangway.createBridge({ policy: policy as never }) && "accepted";
        } catch (error) {
          return `${error.code} ${error.message.split(" ")[0]}`;
        }
      }),
    mistakes,
  );
  expect(messages).toEqual(
    ["enabled", "redact", "redact", "enrich", "rateLimit", "tools.pay.blocked"].map(
      (name) => `bad-input policy.${name}`,
    ),
  );
});

test("records reach an endpoint that takes little at a time, the last ones before close() too", async ({
  page,
  mock,
  own,
}) => {
  const accepted = new Map();
  const endpoint = await own(
    listen(async (request, response) => {
      const body = await readBody(request);
      if (body.length < 100_000)
        for (const line of body.split("\n").filter(Boolean))
          accepted.set(JSON.parse(line).id, JSON.parse(line).outcome);
      response.writeHead(body.length < 100_000 ? 204 : 413, CORS).end();
    }),
  );
  const server = await mock({ tools: [readTool("read", { run: () => text("x".repeat(30_000)) })] });
  await page.evaluate(
    async ([url, auditEndpoint]) => {
      const bridge = gangway.createBridge({ auditEndpoint, policy: { consent: "allow" } });
      await bridge.connect(url);
      await Promise.all(Array.from({ length: 20 }, () => bridge.call("mock__read")));
      bridge.close();
      gangway.createBridge({ auditEndpoint });
    },
    [server.url, endpoint.origin],
  );
  await expect.poll(() => [...accepted.values()]).toEqual(Array(20).fill("ok"));
});
