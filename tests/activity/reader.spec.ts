import { expect, test } from "@playwright/test";
import { AuditReader } from "../../src/app/audit/reader.ts";
import { hiddenBy } from "../../src/bridge/shaping/hidden.ts";
import { text } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

// The reader is the page's, and Node 20 lacks this.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  [...items].forEach((item, at) => groups.set(keyOf(item, at), [...(groups.get(keyOf(item, at)) ?? []), item]));
  return groups;
};

test("a result that is redacted as it is read says so, and no other does", async () => {
  await using it = await bridgeTo({}, {}, { policy: { redact: [{ key: "pin" }] } });
  const results = [
    text({ pin: 1 }),
    { content: [], structuredContent: { pin: 1 }, _meta: { "gangway/hidden": ["credential"] } },
    text({ plan: "pro" }),
    text({ pin: "[redacted]" }),
  ];
  const records = results.map((result, id) => ({
    id: String(id),
    server: "mock",
    serverUrl: it.mock.url,
    tool: "read",
    arguments: '{"pin":1}',
    result: JSON.stringify(result),
  }));
  const reader = new AuditReader({ bridge: it.bridge, standingPolicies: () => ({}) } as never);
  const read = await reader.redact(records as never);
  expect(read.map(({ result }) => hiddenBy(JSON.parse(result)))).toEqual([["rule"], ["credential", "rule"], [], []]);
});
