import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { maskAddress, shownAddress } from "../../src/secrets/address.ts";
import { compareMasked } from "../../src/secrets/compare.ts";
import { maskEchoes } from "../../src/secrets/echoes.ts";
import { resultScope, scopeOf } from "../../src/secrets/fields.ts";
import { credentialsIn } from "../../src/secrets/headers.ts";
import { mask } from "../../src/secrets/mask.ts";
import { joinSecrets, splitSecrets } from "../../src/secrets/split.ts";
import { writeServerList } from "../../src/server-lists/write.ts";
import { textOf } from "../support/agent.ts";
import { text, tool } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

const M = "••••••";

test("only a real credential is taken from a header", () => {
  const ordinary = {
    "x-database": "customers",
    "x-tenant-id": "550e8400-e29b-41d4-a716-446655440000",
    "x-partition-key": "customers",
    "x-shard": "eu-west-1",
    "x-collection": "userProfiles",
    "x-table": "orders2024",
    "x-timeout-ms": "300000",
    "x-branch": "feature/oauth2",
    "notion-version": "2030-06-28",
  };
  expect(credentialsIn(ordinary)).toEqual([]);
  const real = {
    authorization: "Bearer customers",
    "x-signing-key": "letmein",
    "x-auth": "sesame",
    "x-acme": "9f8e7d6c5b4a",
  };
  expect(credentialsIn(real)).toEqual(["customers", "letmein", "sesame", "9f8e7d6c5b4a"]);
});

test("a live result loses its server's credentials, and nothing else", async () => {
  const said = "12 customers found in 5f8d0d55b54764421b7156c3, sorted by created, for t0ken-abc with k3y-abcdef";
  const path = "?project=5f8d0d55b54764421b7156c3&sort_key=created&app_key=k3y-abcdef";
  await using it = await bridgeTo({ tools: [tool("find", { run: () => text(said) })], path });
  it.server.auth.setCredentials({ bearer: "t0ken-abc", headers: { "X-Database": "customers" } });
  expect(textOf(await it.bridge.call("mock__find"))).toBe(said.replace("t0ken-abc", M).replace("k3y-abcdef", M));
  expect(it.records[0].result).toContain("12 customers found");
});

test("a numeric secret fill does not come back, and the text stays JSON", async () => {
  const inputSchema = { type: "object", properties: { pin: { type: "integer", writeOnly: true } } };
  const run = ({ pin }) => {
    const data = { used: pin, near: 48213.5, note: `pin ${pin}` };
    return { ...text(data), structuredContent: data };
  };
  const policy = { enrich: { pin: { value: 4821 } } };
  await using it = await bridgeTo({ tools: [tool("pay", { inputSchema, run })] }, {}, { policy });
  const result = await it.bridge.call("mock__pay");
  const masked = { used: M, near: 48213.5, note: `pin ${M}` };
  expect(result.structuredContent).toMatchObject(masked);
  expect(JSON.parse(textOf(result))).toEqual(masked);
  expect(it.mock.calls()[0].arguments).toEqual({ pin: 4821 });
});

for (const [address, exported, shown = exported] of [
  ["/mcp", "/mcp"],
  ["/api/v1/streamable-http/", "/api/v1/streamable-http/"],
  ["/mcp?app_key=abc&pass=abc&jwt=abc", `/mcp?app_key=${M}&pass=${M}&jwt=${M}`],
  ["/mcp?x=hush&empty=&debug", `/mcp?x=${M}&empty=&debug`, "/mcp?x=hush&empty=&debug"],
  ["/mcp?Zm9vYmFyMTIzNDU2Nzg5MA==", `/mcp?${M}`],
  ["/mcp?Zx81kQp0aLm39TTq7wAb12Cd=1", `/mcp?${M}`],
  ["/GitHubCopilotTools/mcp", `/${M}/mcp`, "/GitHubCopilotTools/mcp"],
  ["/sk-live-4eC39HqLyjW/mcp", `/${M}/mcp`],
  ["/s/Zm9vYmFyMTIzNDU2Nzg5MA==/mcp", `/s/${M}/mcp`],
  ["/hunter2/xkqjzmwpq/mcp", `/${M}/${M}/mcp`, "/hunter2/xkqjzmwpq/mcp"],
]) {
  test(`${address} is exported as ${exported}`, () => {
    const origin = "https://a.example";
    expect(maskAddress(origin + address)).toBe(origin + exported);
    expect(maskAddress(origin + exported)).toBe(origin + exported);
    expect(shownAddress(origin + address)).toBe(origin + shown);
  });
}

test("a server list has one whole variable for each hidden part, and the parts that the person keeps", () => {
  const url = "https://a.example/team7/YWJjZGVmZ2hpamtsbW5vcDEy==/mcp?key=YWJj==&profile=work&region=eu";
  const { text: written } = writeServerList([{ name: "a", url, kept: ["/team7", "?region"] }], "Claude Code");
  expect(JSON.parse(written).mcpServers.a.url).toBe(
    "https://a.example/team7/${MCP_A_KEY}/mcp?key=${MCP_A_KEY_2}&profile=${MCP_A_PROFILE}&region=eu",
  );
});

test("a weak secret is masked as a whole word alone", () => {
  expect(maskEchoes("test_login: latest tester, test. a%20test\\ntest", ["test"])).toBe(
    `test_login: latest tester, ${M}. a%20${M}\\n${M}`,
  );
  expect(maskEchoes(text("text"), ["text"])).toEqual(text(M));
  expect(maskEchoes({ "k3y-abc": "xk3y-abcx" }, ["k3y-abc"])).toEqual({ [M]: `x${M}x` });
});

test("a kept value holds no secret, and is otherwise as it came", () => {
  const result = {
    ...text("at https://u:pw@x/?p=a%20b%26c&sig=1&page=2 as a b&c"),
    structuredContent: { auth: { refreshToken: "r" }, n: 1 },
  };
  expect(mask(result, { known: ["a b&c"] })).toEqual({
    ...text(`at https://u:${M}@x/?p=${M}&sig=${M}&page=2 as ${M}`),
    structuredContent: { auth: { refreshToken: M }, n: 1 },
  });
  const plain = text('{ "nextPageToken":"abc", "n": 1.0 }');
  expect(mask(plain)).toBe(plain);
});

test("a schema marks secrets in results too, and the person may unmark a field", () => {
  const outputSchema = { properties: { pin: { $ref: "#/$defs/Hidden" } }, $defs: { Hidden: { writeOnly: true } } };
  const both = (data) => ({ ...text(data), structuredContent: data });
  expect(mask(both({ pin: 7, token: "ETH", secret: "x" }), { scope: resultScope(outputSchema, ["token"]) })).toEqual(
    both({ pin: M, token: "ETH", secret: M }),
  );
});

test("arguments come back whole from what is stored and what stays in memory", () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom("password", "api_key", "name", "value", "list"), tie("any"), {
      noNullPrototype: true,
    }),
    any: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("credential", "token", '{"secret":"credentia"}', "", 7, null, true),
      fc.array(tie("any"), { maxLength: 4 }),
      tie("object"),
    ),
  }));
  fc.assert(
    fc.property(object, (args) => {
      const split = splitSecrets(args, scopeOf(), ["credential"]);
      expect(JSON.stringify(split.arguments)).not.toMatch(/credentia|•|"(password|api_key)":("\w|7)/);
      expect(joinSecrets(split, split.values)).toEqual(args);
    }),
    { seed: 1, numRuns: 500 },
  );
});

for (const [before, after, changed, unseen] of [
  [{ a: 1 }, { a: 1 }, false, []],
  [{ token: M }, { token: M }, false, ["token"]],
  [{ token: M }, { token: "ETH" }, false, ["token"]],
  [{ token: M }, {}, true, []],
  [text({ token: M, n: 1 }), text({ token: M, n: 2 }), true, ["token"]],
  [{ to: "a [redacted] b" }, { to: "a [redacted] b" }, false, [undefined]],
  [{ to: `a ${M} b` }, { to: `a ${M} c` }, true, []],
] as const) {
  test(`${JSON.stringify(before)} against ${JSON.stringify(after)}`, () => {
    const comparison = compareMasked(before, after);
    expect([comparison.changed, comparison.unseen.map(({ field }) => field)]).toEqual([changed, unseen]);
  });
}

test("what is secret only for being among credentials is not masked in other records", async () => {
  await using it = await bridgeTo();
  await it.bridge.call("mock__write", { credentials: { region: "us-east-1", password: "hunter2!" } });
  await it.bridge.call("mock__read", { region: "us-east-1", note: "hunter2!" });
  expect(it.records[0].arguments).not.toContain("us-east-1");
  expect(JSON.parse(it.records[1].arguments)).toEqual({ region: "us-east-1", note: M });
});

test("a record that is cut short holds no secret either", async () => {
  const data = {
    credentials: { key: "s3cret-1" },
    otp: 739141,
    inner: '{"password":"s3cret-2"}',
    rows: Array(9000).fill("padding"),
  };
  await using it = await bridgeTo({ tools: [tool("dump", { run: () => text(data) })] });
  await it.bridge.call("mock__dump");
  expect(it.records[0].result).not.toMatch(/s3cret|739141/);
  expect(JSON.parse(textOf(JSON.parse(it.records[0].result))).rows.slice(-2)).toEqual(["padding", "…"]);
});

test("a key that is filled in for one tool does not come back through another", async () => {
  const policy = { tools: { write: { enrich: { apiKey: { value: "FILL-abc12345" } } } } };
  const tools = [tool("write"), tool("last", { run: () => text("last key FILL-abc12345") })];
  await using it = await bridgeTo({ tools }, {}, { policy });
  await it.bridge.call("mock__write");
  expect(textOf(await it.bridge.call("mock__last"))).toBe(`last key ${M}`);
});

test("a key in a URI is masked where the answer echoes it", async () => {
  await using it = await bridgeTo({ tools: [tool("open", { run: () => text("opened with agent Key-1") })] });
  await it.bridge.call("mock__open", { uri: "report://q1?api_key=agent%20Key-1" });
  expect(JSON.stringify(it.records)).not.toContain("Key-1");
});
