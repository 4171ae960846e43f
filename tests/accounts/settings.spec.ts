import { textOf } from "../support/agent.ts";
import { openApp } from "../support/app.ts";
import { enterToken, expect, importList, save, saved, test } from "./support.ts";

const lastHeaders = (server) => server.sent("tools/list").at(-1)?.headers;

/** The Authorization header with which a freshly loaded page lists the tools. */
async function tokenOnReload(page, server) {
  await page.reload();
  await expect(page.getByRole("navigation", { name: "Servers" })).toContainText("Connected");
  return lastHeaders(server).authorization;
}

test("adding a server keeps the one before it that was down", async ({ app, mock }) => {
  const [down, up] = [await mock(), await mock()];
  await down.close();
  await app.submit(down.url);
  await app.button("Try again").waitFor();
  await app.connect(up.url);
  await expect(app.servers.getByRole("link")).toHaveCount(2);
});

test("a removed server with no policy leaves its address nowhere in local storage", async ({ app, mock, page }) => {
  await app.connect(`${(await mock()).url}?key=keyQ7abc`);
  await app.tab("Server");
  await app.button("Remove server").click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(app.servers.getByRole("link")).toHaveCount(0);
  await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage))).not.toContain("keyQ7");
});

test("two keys that differ by a last slash are two servers", async ({ app, mock }) => {
  const server = await mock();
  await app.connect(`${server.url}?key=abc`);
  await app.connect(`${server.url}?key=abc/`);
  await expect(app.servers.getByRole("link")).toHaveCount(2);
});

test("importing a saved address adds its headers, and keeps the remembered token", async ({ app, page, mock }) => {
  const server = await mock();
  await app.connect(server.url);
  await enterToken(app, "remembered-token");
  await page.getByLabel("Remember on this device").check();
  await importList(app, { mock: { url: server.url, headers: { "X-Team": "blue", Authorization: "Bearer stale" } } });
  await expect.poll(() => lastHeaders(server)["x-team"]).toBe("blue");
  expect(await tokenOnReload(page, server)).toBe("Bearer remembered-token");
});

test("a config's server keeps a corrected token, Sign out, Disconnect and Remove", async ({ page, mock, relaunch }) => {
  const server = await mock();
  const config = (token: string) => ({
    remote: [{ name: "crm", url: server.url, headers: { authorization: `Bearer ${token}` } }],
  });
  const app = await openApp(page, await relaunch(config("from-the-file")));
  await app.sees("crm__read");
  expect(new Set(server.sent("tools/list").map(({ headers }) => headers.authorization))).toEqual(
    new Set(["Bearer from-the-file"]),
  );
  await enterToken(app, "corrected");
  expect(await tokenOnReload(page, server)).toBe("Bearer corrected");
  await page.goto(await relaunch(config("from-the-file")));
  expect(await tokenOnReload(page, server)).toBe("Bearer corrected");
  await page.goto(await relaunch(config("rotated")));
  expect(await tokenOnReload(page, server)).toBe("Bearer rotated");

  await app.button("Sign out").click();
  await expect(app.button("Sign out")).toHaveCount(0);
  expect(await tokenOnReload(page, server)).toBeUndefined();
  const other = await page.context().newPage();
  await other.goto(page.url());
  expect(await tokenOnReload(other, server)).toBeUndefined();
  await other.close();

  await app.button("Disconnect").click();
  await page.reload();
  await expect(app.servers).toContainText("Disconnected");
  await app.button("Turn back on").click();
  await app.sees("crm__read");
  await app.button("Remove server").click();
  await app.button("Remove").click();
  await page.reload();
  await expect(page.getByText("No server yet")).toBeVisible();
  await page.goto(await relaunch(config("rotated")));
  expect(await tokenOnReload(page, server)).toBe("Bearer rotated");
});

test("bad fields in saved servers and credentials cost only themselves", async ({ app, page, mock }) => {
  const server = await mock();
  const at = (index: number) => `${server.url}?n=${index}`;
  const fields = [{ alias: 5 }, { alias: {} }, { pinnedVersion: 7 }, { remembered: "x" }, { remembered: { era: 3 } }];
  const held = [{ credentials: { bearer: 5 } }, { grant: {} }, { grant: { client: {} } }, { credentials: null }, 5];
  const junk = [null, 5, { url: 5 }, { url: ["http://127.0.0.1/"] }, { url: "mailto:x" }];
  await save(page, "gangway:servers", [...junk, ...fields.map((bad, n) => ({ url: at(n), ...bad, later: "kept" }))]);
  await page.evaluate(
    (all) =>
      all.forEach(([url, value]) => localStorage.setItem(`gangway.auth ${url}`, JSON.stringify({ format: 1, value }))),
    held.map((value, index) => [at(index), value] as const),
  );
  await page.reload();
  await expect(app.servers.getByRole("link")).toHaveText(fields.map(() => /Connected/));
  await app.connect(at(9));
  const after = await saved(page, "gangway:servers");
  expect(after.slice(0, junk.length)).toEqual(junk);
  expect(after.filter((entry) => entry?.later)).toHaveLength(fields.length);
});

for (const policy of [
  5,
  { redact: "email" },
  { redact: [null, { key: "email" }, { path: 5 }] },
  { consent: "Block" },
  { enrich: { a: null } },
  { rateLimit: null, maxResultChars: "9", notSecret: 5 },
  { tools: { read: null } },
  { tools: { read: { redact: 5 } } },
]) {
  test(`the damaged policy ${JSON.stringify(policy)} blocks agents, and is kept`, async ({ app, page, mock }) => {
    const server = await mock();
    await save(page, "gangway:servers", [{ url: server.url, alias: "mock" }]);
    await save(page, "gangway:policies", { [server.url]: policy });
    await page.reload();
    await expect(page.getByRole("alert").first()).toContainText("damaged");
    await app.sees("mock__read");
    expect(textOf(await app.agent.call("mock__read"))).toContain("blocked");
    await app.choose("read");
    await app.button("Run").waitFor();
    await app.tab("Server");
    await app.button("Add rule").waitFor();
    expect(await saved(page, "gangway:policies")).toEqual({ [server.url]: policy });
  });
}

test("a damaged choice of model leaves the chat usable", async ({ app, page }) => {
  await save(page, "gangway:chat-model", { useEndpoint: true, endpoint: { url: 5 } });
  await app.tab("Chat");
  await expect(page.getByRole("textbox", { name: "Message" })).toBeVisible();
});
