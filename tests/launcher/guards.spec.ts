// The rules that the relay and the sandbox share, and the relay's own. Every request here goes to a mock on loopback.
import { expect, test } from "@playwright/test";
import { createForwarder } from "../../src/cli/launcher/forward.ts";
import { addressSpace, mayReach, systemResolver } from "../../src/host/addresses.ts";
import { listen } from "../support/http.ts";

const ADDRESSES = {
  loopback: ["127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1"],
  private: ["10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "fd00::1", "fe80::1", "::ffff:a00:1"],
  public: ["172.32.0.1", "2600::1"],
};

test("an address is judged by its range, however it is written", () => {
  for (const [space, addresses] of Object.entries(ADDRESSES))
    expect(addresses.filter((address) => addressSpace(address) !== space)).toEqual([]);
});

test("a request may go only to its own space or a more public one", () => {
  const spaces = ["public", "private", "loopback"] as const;
  const reachable = spaces.map((from) => spaces.filter((to) => mayReach(from, to)));
  expect(reachable).toEqual([["public"], ["public", "private"], ["public", "private", "loopback"]]);
});

test("the relay follows a redirect only when asked, takes no credential to another origin, and shows no cookie", async () => {
  const received = [];
  const other = await listen(({ headers }, response) => {
    received.push(headers);
    response.writeHead(200, { "set-cookie": "id=1", "x-shown": "1" }).end();
  });
  const home = await listen((_, response) => response.writeHead(307, { location: other.origin }).end());
  const headers = { authorization: "Bearer secret", "x-api-key": "secret", "mcp-method": "ping" };
  const request = { server: home.origin, url: home.origin, method: "POST", headers };
  const forward = (follow: boolean) =>
    createForwarder(systemResolver)({ ...request, follow }, AbortSignal.timeout(10_000));
  try {
    expect((await forward(false)).status).toBe(307);
    expect(received).toEqual([]);

    const reply = await forward(true);
    expect(received).toMatchObject([{ "mcp-method": "ping" }]);
    expect(JSON.stringify(received)).not.toContain("secret");
    expect(reply.headers).toHaveProperty("x-shown");
    expect(reply.headers).not.toHaveProperty("set-cookie");
  } finally {
    await Promise.all([home.close(), other.close()]);
  }
});
