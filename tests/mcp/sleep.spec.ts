// A machine that sleeps wakes with its timers overdue, its replies unread, and its connections forgotten.
import { once } from "node:events";
import { expect, test } from "@playwright/test";
import { requestAt } from "../../src/host/addresses.ts";
import { textOf } from "../support/agent.ts";
import { listen } from "../support/http.ts";
import { text, tool } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

const realNow = Date.now;
const moveClockBy = (ms: number) => (Date.now = () => realNow() + ms);
test.afterEach(() => (Date.now = realNow));

/** Stops this process, timers and sockets alike. */
const freeze = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

const call = async ({ bridge }) => textOf(await bridge.call("mock__t"));

test("a reply that is waiting wins over the silence timer", async () => {
  const run = () => (setImmediate(() => freeze(2000)), text("done"));
  await using world = await bridgeTo({ tools: [tool("t", { run })] }, {}, { silenceMs: 1000 });
  expect(await call(world)).toBe("done");
});

test("a server that stays silent after a sleep still times out", async () => {
  const run = () => (moveClockBy(3_600_000), new Promise(() => {}));
  await using world = await bridgeTo({ tools: [tool("t", { run })] }, {}, { silenceMs: 1000 });
  expect(await call(world)).toMatch(/^Outcome unknown\. The server was silent/);
});

test("a task outlasts a sleep, and the network being slow to come back", async () => {
  const task = { taskId: "t", status: "working", pollIntervalMs: 500 };
  const run = () => (setTimeout(() => moveClockBy(3_600_000), 250), { resultType: "task", ...task });
  let polls = 0;
  await using world = await bridgeTo({
    tools: [tool("t", { run })],
    methods: { "tasks/get": () => ({ ...task, status: "completed", result: text("done") }) },
    intercept: ({ message, response }) =>
      message.method === "tasks/get" && ++polls < 2 && response.writeHead(503).end(),
  });
  expect(await call(world)).toBe("done");
});

test("the relay reuses a connection at once, and not after it has idled", async () => {
  const ports = [];
  const host = await listen((request, response) => response.end(String(ports.push(request.socket.remotePort))));
  async function get() {
    const request = requestAt(new URL(host.origin), { addresses: ["127.0.0.1"], space: "loopback" }, {}).end();
    request.on("response", (response) => response.resume());
    await once(request, "close");
    await new Promise(setImmediate);
  }
  await get();
  await get();
  moveClockBy(30_000);
  await get();
  await host.close();
  expect(ports.map((port) => port === ports[0])).toEqual([true, true, false]);
});
