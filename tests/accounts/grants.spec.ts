// The bridge alone, as the library runs it.
import { expect, test } from "@playwright/test";
import { sendJson } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";
import { jwt } from "./support.ts";

const always = { askConsent: async () => "always" };
const alice = { bearer: jwt({ iss: "x", sub: "alice" }) };
const bob = { bearer: jwt({ iss: "x", sub: "bob" }) };
const login = (username: string, password: string) => ({ basic: { username, password } });

for (const [change, before, after, grantsLeft] of [
  ["signing out", alice, undefined, 0],
  ["another subject", alice, bob, 0],
  ["another user name", login("alice", "a"), login("bob", "a"), 0],
  ["a new password", login("alice", "a"), login("alice", "b"), 1],
  ["a new token of the same subject", alice, { bearer: jwt({ iss: "x", sub: "alice", iat: 2 }) }, 1],
  ["a new token that names no one", { bearer: "one" }, { bearer: "two" }, 1],
] as const) {
  test(`${change} leaves ${grantsLeft} grants`, async () => {
    await using it = await bridgeTo({}, always);
    it.server.auth.setCredentials(before);
    await it.bridge.call("mock__write");
    if (after) it.server.auth.setCredentials(after);
    else await it.server.auth.signOut();
    expect(await it.bridge.grants.list()).toHaveLength(grantsLeft);
  });
}

test("a refused call is not sent again as the account that came meanwhile", async () => {
  await using it = await bridgeTo({}, always);
  it.server.auth.setCredentials(alice);
  it.mock.intercept = ({ message, request, response }) => {
    if (message.method !== "tools/call" || !request.headers.authorization.includes(alice.bearer)) return false;
    it.server.auth.setCredentials(bob);
    return sendJson(response, {}, 401);
  };
  expect((await it.bridge.call("mock__write")).isError).toBe(true);
  expect(it.mock.calls()).toHaveLength(1);
  expect(it.records.at(-1).delivery).toBe("unsent");
});

test("a grant of a gangway__ tool does not pass to an address that differs only in its key", async () => {
  let asked = 0;
  const options = { capabilities: { tools: {}, prompts: {} }, methods: { "prompts/list": () => ({ prompts: [] }) } };
  await using it = await bridgeTo({ ...options, path: "?key=one" }, { askConsent: async () => (asked++, "always") });
  await it.bridge.call("gangway__list_prompts", { server: "mock" });
  it.bridge.remove(it.server);
  await it.bridge.addServer(`${it.mock.url}?key=two`, { alias: "mock" }).connection.connect();
  await it.bridge.call("gangway__list_prompts", { server: "mock" });
  expect(asked).toBe(2);
});

test("signing out of a disconnected server empties its lists", async () => {
  await using it = await bridgeTo();
  it.server.auth.setCredentials(alice);
  await it.server.connection.settled();
  it.server.connection.disconnect();
  await it.server.auth.signOut();
  expect(it.server.definitions.value).toEqual([]);
});
