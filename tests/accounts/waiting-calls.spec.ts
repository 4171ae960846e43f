import { expect, test } from "@playwright/test";
import { BridgeError } from "../../src/base/errors.ts";
import { deliveryAfter } from "../../src/mcp/delivery.ts";
import { RpcError } from "../../src/mcp/jsonrpc.ts";
import { textOf } from "../support/agent.ts";
import { bridgeTo } from "../support/node-bridge.ts";

test("an answer that was asked for under one credential neither runs nor grants under the next", async () => {
  const askConsent = async () => {
    it.server.auth.setCredentials({ bearer: "token-of-bob" });
    await it.server.connection.settled();
    return "always";
  };
  await using it = await bridgeTo({}, { askConsent });
  it.server.auth.setCredentials({ bearer: "token-of-alice" });
  await it.server.connection.settled();
  expect(textOf(await it.bridge.call("mock__write"))).toContain("account changed");
  expect([it.mock.calls(), await it.bridge.grants.list()]).toEqual([[], []]);
});

test("a call that was refused is not sent again with a credential that has replaced its own", async () => {
  await using it = await bridgeTo();
  it.server.auth.setCredentials({ bearer: "token-of-alice" });
  await it.server.connection.settled();
  it.mock.intercept = ({ message, response }) => {
    if (message.method !== "tools/call" || it.mock.calls().length > 1) return false;
    it.server.auth.setCredentials({ bearer: "token-of-bob" });
    return response.writeHead(401).end();
  };
  expect((await it.bridge.call("mock__write")).isError).toBe(true);
  expect(it.mock.calls()).toHaveLength(1);
});

test("a 409 may refuse the browser's copy of a write, whether its body is text or JSON-RPC", () => {
  for (const error of [new BridgeError("http", "Duplicate"), new RpcError({ code: -32000, message: "Duplicate" })])
    expect(deliveryAfter(error, { carrier: "plain", status: 409 })).toBe("unknown");
  expect(deliveryAfter(new RpcError({ code: -32000 }), { carrier: "plain", status: 200 })).toBe("answered");
});
