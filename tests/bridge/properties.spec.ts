import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { csvCell } from "../../src/app/audit/export.ts";
import { deferred } from "../../src/base/async.ts";
import { ExpiringCache } from "../../src/base/expiring-cache.ts";
import { canonicalJson } from "../../src/base/json.ts";
import type { Call } from "../../src/bridge/call.ts";
import { hashDefinition } from "../../src/bridge/grants.ts";
import { hideArguments } from "../../src/schema/arguments.ts";
import { LocalTools } from "../../src/bridge/local-tools.ts";
import { shapeResult } from "../../src/bridge/shaping/shape.ts";
import { ResultCache } from "../../src/bridge/stages/cache.ts";
import { readTool, text, tool } from "../support/mock-server.ts";

const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 });
const reversed = (value) => {
  if (Array.isArray(value)) return value.map(reversed);
  return value && typeof value === "object"
    ? Object.fromEntries(
        Object.entries(value)
          .map(([key, item]) => [key, reversed(item)])
          .reverse(),
      )
    : value;
};
const callOf = (source, original, args, signal?) =>
  ({
    tool: { source, original },
    args,
    signal,
    caller: "agent",
    can: {},
    policy: { cacheMs: 1000 },
    record: {},
  }) as unknown as Call;
const settle = () => new Promise((resolve) => setImmediate(resolve));

test("a grant's hash ignores key order, and nothing else", async () => {
  await fc.assert(
    fc.asyncProperty(
      object,
      object,
      fc.constantFrom("inputSchema", "outputSchema", "annotations", "_meta", "description", "icons"),
      async (one, other, key) => {
        const [hash, reordered, changed] = await Promise.all(
          [one, reversed(one), other].map((part) => hashDefinition(tool("t", { [key]: part }))),
        );
        expect(reordered).toBe(hash);
        expect(changed === hash).toBe(canonicalJson(one) === canonicalJson(other));
      },
    ),
    { seed: 11 },
  );
});

test("two reads share a result only with the same server, identity, tool and arguments", async () => {
  const read = fc.record({
    server: fc.nat(1),
    identity: fc.constantFrom("", "me"),
    name: fc.constantFrom("a", 'a",'),
    args: fc.oneof(object, fc.constantFrom({}, { n: 1 }, { n: "1" }, { n: 1n })),
  });
  await fc.assert(
    fc.asyncProperty(read, read, fc.subarray(["server", "identity", "name", "args"]), async (one, changes, changed) => {
      const other = { ...reversed(one), ...Object.fromEntries(changed.map((key) => [key, changes[key]])) };
      const [cache, sources] = [new ResultCache(), [new LocalTools("a"), new LocalTools("b")]];
      let sent = 0;
      for (const { server, identity, name, args } of [one, other]) {
        sources[server].identity.value = identity;
        await cache.stage(callOf(sources[server], readTool(name), args), async () => text(++sent) as never);
      }
      expect(sent).toBe(canonicalJson(one) === canonicalJson(other) ? 1 : 2);
    }),
    { seed: 12, numRuns: 300 },
  );
});

test("however calls overlap, a read never gives what was so before a change that had ended when it began", async () => {
  const step = fc.oneof(fc.constantFrom("read", "read", "write", "sign in", "redefine"), fc.nat(5));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 30, size: "max" }), async (steps) => {
      const [cache, source] = [new ResultCache(), new LocalTools("a")];
      const waiting: (() => void)[] = [];
      const later = () => new Promise<void>((resolve) => waiting.push(resolve));
      const calls = [];
      let [version, endedVersion] = [0, 0];
      for (const one of steps) {
        if (typeof one === "number") waiting.splice(one % (waiting.length || 1), 1)[0]?.();
        if (one === "sign in") source.identity.value = String((endedVersion = ++version));
        if (one === "redefine") source.definitions.value = [tool(String((endedVersion = ++version)))];
        if (one === "write") {
          const writing = cache.stage(callOf(source, tool("w"), {}), () =>
            later().then(() => text(++version) as never),
          );
          calls.push(
            writing.then(({ content }) => (endedVersion = Math.max(endedVersion, Number(content[0]["text"])))),
          );
        }
        if (one === "read") {
          const [floor, seen] = [endedVersion, version];
          const reading = cache.stage(callOf(source, readTool("r"), {}), () => later().then(() => text(seen) as never));
          calls.push(reading.then(({ content }) => expect(Number(content[0]["text"])).toBeGreaterThanOrEqual(floor)));
        }
        await settle();
      }
      waiting.forEach((finish) => finish());
      await Promise.all(calls);
    }),
    { seed: 13, numRuns: 200 },
  );
});

test("one caller's abort leaves a shared read to the others, and the last one's cancels it", async () => {
  const [cache, source] = [new ResultCache(), new LocalTools("a")];
  const callers = [new AbortController(), new AbortController()];
  let sent: Call;
  const reads = callers.map(({ signal }) =>
    cache
      .stage(callOf(source, readTool("r"), {}, signal), (call) => ((sent = call), deferred<never>().promise))
      .catch(() => {}),
  );
  callers[0].abort();
  await reads[0];
  expect(sent.signal.aborted).toBe(false);
  callers[1].abort();
  await reads[1];
  expect(sent.signal.aborted).toBe(true);
});

test("the cache keeps to its budget and its lifetimes", () => {
  let now = 0;
  const cache = new ExpiringCache<string>(100, () => now);
  for (const key of ["a", "b"]) cache.set(key, key, 40, 10);
  cache.get("a");
  cache.set("c", "c", 40, 20);
  cache.set("d", "d", 100, 20);
  expect(["a", "b", "c", "d"].map((key) => cache.get(key)?.value)).toEqual(["a", undefined, "c", undefined]);
  now = 10;
  expect([cache.get("a"), cache.get("c")]).toEqual([undefined, { value: "c", ageMs: 10 }]);
});

const SECRET = "s3cr3t";
const wrappings = [
  (value) => [1, value],
  (value) => ({ nested: value }),
  (value) => JSON.stringify(value),
  (value) => JSON.stringify(value, null, 2),
  (value) => `Here [see 1] is "it":\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\` {ok`,
];
const placings = [
  (value) => text(value),
  (value) => ({ content: [], structuredContent: value }),
  (value) => ({ content: [], _meta: { value } }),
  (value) => ({ content: [{ type: "resource", resource: { uri: "a://b", text: text(value).content[0].text } }] }),
];

test("a redacted key's value is gone however deep it is wrapped, and its neighbours stay", () => {
  const hidden = fc.oneof(
    fc.string().map((noise) => noise + SECRET),
    fc.constant({ deep: [SECRET] }),
  );
  fc.assert(
    fc.property(
      hidden,
      fc.constantFrom("cardNumber", "card_number", "CARD-NUMBER"),
      fc.array(fc.constantFrom(...wrappings), { maxLength: 4 }),
      fc.constantFrom(...placings),
      (value, key, wraps, place) => {
        const result = place(wraps.reduce((inner, wrap) => wrap(inner), { [key]: value, kept: "neighbour" })) as never;
        for (const rule of [{ key: "card number" }, { pattern: "s3\\w+" }]) {
          const shaped = JSON.stringify(shapeResult({ result, rules: [rule] }));
          expect(shaped).not.toContain(SECRET);
          expect(shaped).toContain("neighbour");
        }
      },
    ),
    { seed: 14, numRuns: 300 },
  );
});

test("a result that no rule matches is unchanged", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.json(), fc.jsonValue(), (prose, json, structuredContent) => {
      const result = { ...text(prose + json), structuredContent } as never;
      expect(
        shapeResult({
          result,
          rules: [{ key: "no_such_key" }, { path: "no_such.path_at_all" }, { pattern: "no such text" }],
        }),
      ).toEqual(result);
    }),
    { seed: 15, numRuns: 300 },
  );
});

const notQuiteJson = {
  "- Name: Ann\n- Email: x@y\n- Plan: pro": "- Name: Ann\n- Email: [redacted]\n- Plan: pro",
  "- email: x@y\n  plan: pro\n- email: z@y\n  plan: free":
    "- email: [redacted]\n  plan: pro\n- email: [redacted]\n  plan: free",
  "Email: [x@y](mailto:x@y)\nNext: 1": "Email: [redacted]\nNext: 1",
  'email: "Ann" <x@y>': "email: [redacted]",
  "Email:\nx@y\nNext: 1": "Email:[redacted]\nNext: 1",
  "Email:\r\nNext: 1": "Email:\r\nNext: 1",
  'user.email="x@y" plan="pro"': 'user.email="[redacted]" plan="pro"',
  '{"email":"x@y","sum":12345678901234567.89}': '{"email":"[redacted]","sum":12345678901234567.89}',
  '{"user": {"email": "x@y", "name": "cut sh': '{"user": {"email": "[redacted]", "name": "cut sh',
  "{'email': 'x@y', 'name': 'Python'}": "{'email': '[redacted]', 'name': 'Python'}",
  "name: YAML\nemail:\n  - x@y\n  - z@y\nnext: 1": "name: YAML\nemail:[redacted]\nnext: 1",
  "**Email:** x@y\nName: prose": "**Email:** [redacted]\nName: prose",
  'email: {"home": "x@y"}': "email: [redacted]",
  '{"\\u0065mail":"x@y","id":12345678901234567890}': '{"email":"[redacted]","id":12345678901234567890}',
};
for (const [source, shaped] of Object.entries(notQuiteJson)) {
  test(`a key is found in ${JSON.stringify(source)}`, () => {
    expect(shapeResult({ result: text(source) as never, rules: [{ key: "email" }] }).content).toEqual(
      text(shaped).content,
    );
  });
}

test("a path or a pattern holds where the JSON around it does not parse, or is wrapped", () => {
  const results = [
    text('{"orders":[{"card":"4111111111111111"},{"card":"41111'),
    text('{"orders":[{"card":"4111111111111111"}], "mean": NaN}'),
    { content: [], structuredContent: { result: { orders: [{ card: "4111111111111111" }] } } },
  ];
  for (const result of results)
    expect(JSON.stringify(shapeResult({ result: result as never, rules: [{ path: "orders[*].card" }] }))).not.toContain(
      "4111",
    );
  const dumped = text("{'note': 'card:\\n4111111111111111'}") as never;
  expect(JSON.stringify(shapeResult({ result: dumped, rules: [{ pattern: "\\b\\d{16}\\b" }] }))).not.toContain("4111");
});

test("hiding one argument leaves another that shares its definition", () => {
  const address = { properties: { zip: {}, city: {} }, required: ["zip"] };
  const inputSchema = {
    properties: { shipping: { $ref: "#/$defs/Address" }, billing: { $ref: "#/$defs/Address" } },
    $defs: { Address: address },
  };
  expect(hideArguments(tool("t", { inputSchema }), ["shipping.zip"]).inputSchema).toEqual({
    properties: { shipping: { properties: { city: {} }, required: [] }, billing: { $ref: "#/$defs/Address" } },
    $defs: { Address: address },
  });
  expect(JSON.stringify(hideArguments(tool("t", { inputSchema }), ["shipping.zip", "billing.zip"]))).not.toContain(
    "zip",
  );
});

test("no CSV cell starts a formula, and each reads back", () => {
  fc.assert(
    fc.property(fc.constantFrom("", "=", "+", "-", "@", "\t", " ="), fc.string(), (lead, rest) => {
      const read = csvCell(lead + rest)
        .slice(1, -1)
        .replaceAll('""', '"');
      expect(read).not.toMatch(/^\s*[=+\-@]|^\t/);
      expect([lead + rest, `'${lead}${rest}`]).toContain(read);
    }),
    { seed: 16 },
  );
});
