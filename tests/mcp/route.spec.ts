import { expect, test } from "@playwright/test";
import { BridgeError } from "../../src/base/errors.ts";
import { refusedHeaders } from "../../src/mcp/operations.ts";
import { bridgeTo } from "../support/node-bridge.ts";

test("a server that the relay no longer reaches is tried directly again", async () => {
  const relay = () => Promise.reject(new BridgeError("unreachable", "The launcher has stopped."));
  await using it = await bridgeTo({}, {}, { relay, remembered: { era: "stateless", relayed: true } });
  expect([it.server.connection.state.value.status, it.server.relayed.value]).toEqual(["ready", false]);
});

test("a connection that drops once is not taken for a header that CORS refuses", async () => {
  await using it = await bridgeTo();
  let drops = 1;
  it.mock.intercept = ({ request }) => request.headers["mcp-name"] && drops-- > 0 && request.socket.destroy();
  expect(await refusedHeaders(it.server.connection, ["mcp-name"])).toEqual([]);
  drops = Infinity;
  expect(await refusedHeaders(it.server.connection, ["mcp-name"])).toEqual(["mcp-name"]);
});

test("a known server that is cut off in its own era is tried again, whatever the other eras say", async () => {
  let drops = 1;
  const intercept = ({ request }) => request.method === "GET" && drops-- > 0 && request.socket.destroy();
  await using it = await bridgeTo({ era: "sse", intercept }, {}, { remembered: { era: "sse" } });
  await expect.poll(() => it.server.connection.state.value.status).toBe("ready");
});
