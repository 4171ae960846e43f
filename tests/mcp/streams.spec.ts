// A browser opens six HTTP/1.1 connections to a host, over all its tabs, and each stream holds one.
import { launch } from "../../src/cli/launcher/launch.ts";
import { textOf } from "../support/agent.ts";
import { expect, openApp, test } from "../support/app.ts";
import { launchOptions } from "../support/browser.ts";
import { TRUST_ANY_CERTIFICATE } from "../support/tls.ts";

test.use({ launchOptions: launchOptions(["WebMCP"], [TRUST_ANY_CERTIFICATE]) });

async function connectMany(app, { url }, count: number) {
  for (let number = 1; number <= count; number++) await app.connect(`${url}?n=${number}`);
}

const read = async (app, alias: string) => textOf(await app.callAnd("Allow once", `${alias}__read`, { n: 1 }));

test("six https servers over HTTP/1.1 leave connections for calls, and those without a stream say so", async ({
  app,
  mock,
}) => {
  const server = await mock({ era: "session", secure: "http/1.1" });
  await connectMany(app, server, 6);
  await expect(app.servers.getByText("no live updates")).toHaveCount(3);
  expect(await read(app, "mock-6")).toBe('{"n":1}');
  expect(server.streams.size).toBe(3);
});

for (const era of ["stateless", "session", "sse"] as const) {
  test(`${era}: on HTTP/2 every server has its stream`, async ({ app, mock }) => {
    const server = await mock({ era, secure: "h2" });
    await connectMany(app, server, 7);
    await expect.poll(() => server.streams.size).toBe(7);
    expect(await read(app, "mock-7")).toBe('{"n":1}');
  });
}

test("of three 2024 servers in two tabs, one waits for a connection and says why", async ({
  app,
  mock,
  context,
  site,
}) => {
  const server = await mock({ era: "sse" });
  await connectMany(app, server, 3);
  const second = await openApp(await context.newPage(), site.url);
  await expect(second.servers.getByText("Connected")).toHaveCount(2);
  await second.servers.getByText("Waiting for a connection").click();
  await expect(second.page.getByRole("alert")).toContainText("Close another tab");
  await app.page.bringToFront();
  expect(await read(app, "mock-3")).toBe('{"n":1}');
  await app.page.close();
  await expect(second.servers.getByText("Connected")).toHaveCount(3, { timeout: 20_000 });
});

test("under the launcher, the relay carries a 2024 stream that the browser has no room for", async ({
  page,
  mock,
  own,
}) => {
  const server = await mock({ era: "sse" });
  const app = await openApp(page, (await own(launch({ port: 0, folder: "dist/web" }))).url);
  await connectMany(app, server, 7);
  expect(await read(app, "mock-7")).toBe('{"n":1}');
});
