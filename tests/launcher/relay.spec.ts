import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { WebSocket } from "ws";
import { expect, openHarness, test } from "../auth/fixture.ts";
import { freePort, listen } from "../support/http.ts";

/** The status and text of a relayed request, or its error. */
const relay = (page, server: string, url = server, init = {}) =>
  page.evaluate(
    ([home, target, options]) =>
      window.launcher
        .relayFor(home)(target, options)
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(({ code, message }) => ({ code, message })),
    [server, url, init],
  );

test("the relay takes only this launch's token, from this origin, under a loopback name", async ({ startLauncher }) => {
  const { port, origin, hash } = new URL((await startLauncher()).url);
  const token = hash.split("=")[1];
  const opens = (given: string, headers = {}) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/relay`, ["gangway.1", given], {
        headers: { host: `localhost:${port}`, origin, ...headers },
      });
      socket.on("open", () => resolve(true)).on("error", () => resolve(false));
    });
  const page = (host: string) =>
    new Promise((resolve) =>
      request({ host: "127.0.0.1", port, headers: { host } }, (reply) => resolve(reply.resume().statusCode)).end(),
    );

  expect(await opens(token)).toBe(true);
  expect(await opens("wrong")).toBe(false);
  for (const other of ["https://site.example", "http://localhost:1", "null"]) {
    expect(await opens(token, { origin: other })).toBe(false);
  }
  const rebound = `site.example:${port}`;
  expect(await opens(token, { host: rebound, origin: `http://${rebound}` })).toBe(false);
  expect([await page(`localhost:${port}`), await page(rebound)]).toEqual([200, 403]);
  expect((await fetch(`${origin}/main.js`, { headers: { range: "bytes=5-2" } })).status).toBe(200);
  expect((await fetch(origin)).headers.get("x-frame-options")).toBe("SAMEORIGIN");
  expect(await (await fetch(origin)).text()).not.toContain(token);
});

test("a page finds the launcher by its link, and a static page asks nobody", async ({
  page,
  context,
  site,
  startLauncher,
}) => {
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket));
  const found = (tab) => tab.evaluate(() => [window.launcher?.servers.length, window.launcherLocked.value]);
  await openHarness(page, site.url);
  expect(await found(page)).toEqual([undefined, false]);
  expect(sockets).toEqual([]);

  const { url } = await startLauncher({ remote: [{ url: "https://example.com/mcp" }] });
  const { origin } = new URL(url);
  await openHarness(page, origin);
  expect(await found(page)).toEqual([undefined, true]);
  await page.goto(url);
  await page.waitForFunction(() => window.launcher);
  expect(page.url()).toBe(`${origin}/`);
  const second = await context.newPage();
  await openHarness(second, origin);
  expect(await found(second)).toEqual([1, false]);
});

test("replies stream, many at once and in two tabs, and a cancelled one is closed", async ({
  page,
  context,
  own,
  startLauncher,
}) => {
  let open = 0;
  const server = await own(
    listen((incoming, response) => {
      if (incoming.url === "/call")
        return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("héllo"));
      open++;
      response.on("close", () => open--).writeHead(200, { "content-type": "text/event-stream" });
      response.write("data: first\n\n");
    }),
  );
  const { url } = await startLauncher();
  const tabs = [page, await context.newPage()];
  for (const tab of tabs) {
    await openHarness(tab, url);
    const firsts = await tab.evaluate((origin) => {
      window.streams = new AbortController();
      const first = async () => {
        const response = await window.launcher.relayFor(origin)(origin, { signal: window.streams.signal });
        return new TextDecoder().decode((await response.body.getReader().read()).value);
      };
      return Promise.all(Array.from({ length: 10 }, first));
    }, server.origin);
    expect(firsts).toEqual(Array(10).fill("data: first\n\n"));
  }
  expect(await relay(page, server.origin, `${server.origin}/call`)).toEqual({ status: 200, text: "héllo" });
  await page.evaluate(() => window.streams.abort());
  await expect.poll(() => open).toBe(10);
  await tabs[1].close();
  await expect.poll(() => open).toBe(0);
});

test("failures tell a request that was not sent from one that may have been", async ({ page, own, startLauncher }) => {
  const cutting = await own(listen((incoming) => incoming.socket.destroy()));
  const launcher = await startLauncher();
  await openHarness(page, launcher.url);
  expect(await relay(page, `http://127.0.0.1:${await freePort()}/`)).toMatchObject({ code: "unreachable" });
  expect(await relay(page, cutting.origin)).toMatchObject({ code: "network" });
  expect(await relay(page, cutting.origin, "data:,text")).toMatchObject({ code: "unreachable" });
  await launcher.close();
  await expect.poll(async () => (await relay(page, cutting.origin)).message).toContain("launcher does not answer");
});

test("a public server cannot steer the relay to a private address", async ({ page, own, startLauncher }) => {
  const reached = [];
  const inner = await own(listen((incoming, response) => response.end(String(reached.push(incoming.url)))));
  const innerUrl = `http://inner.test:${inner.port}/`;
  const outer = await own(
    listen(({ url }, response) => response.writeHead(url === "/" ? 200 : 307, { location: innerUrl }).end()),
  );
  const outerUrl = `http://outer.test:${outer.port}/`;
  const spaces = { "outer.test": "public", "inner.test": "private" };
  const resolver = async (hostname: string) => ({ addresses: ["127.0.0.1"], space: spaces[hostname] });
  const commands = [{ command: process.execPath, args: ["--version"], env: {} }];
  await openHarness(page, (await startLauncher({ resolver, commands })).url);
  const refused = { code: "unreachable", message: expect.stringContaining("private address") };

  expect(await relay(page, outerUrl)).toMatchObject({ status: 200 });
  expect(await relay(page, outerUrl, `${outerUrl}redirect`)).toEqual(refused);
  expect(await relay(page, outerUrl, innerUrl)).toEqual(refused);
  expect(await relay(page, innerUrl, `${outerUrl}redirect`)).toEqual(refused);
  const stdioUrl = await page.evaluate(() => window.launcher.servers[0].url);
  expect(await relay(page, outerUrl, stdioUrl)).toMatchObject({ code: "unreachable" });
  spaces["outer.test"] = "private";
  expect(await relay(page, outerUrl)).toEqual(refused);
  expect(reached).toEqual([]);

  expect(await relay(page, innerUrl)).toEqual({ status: 200, text: "1" });
});
