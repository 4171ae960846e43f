import { createHash } from "node:crypto";
import { textOf } from "../support/agent.ts";
import { expect, serverLink, test } from "./profile.ts";

const CONNECTED = ["plain", "query", "path", "keyed", "basic", "registered", "typed"];

test("version 1's servers connect with their credentials, and the tab is where it was", async ({
  reopen,
  servers,
  page,
}) => {
  const app = await reopen();
  await expect(app.servers.getByRole("link")).toHaveText([
    ...CONNECTED.map((alias) => new RegExp(`^${alias}\\s*Connected`)),
    /^off\s*Disconnected/,
  ]);
  await expect(serverLink(app, "path")).toHaveAttribute("aria-current", "true");
  await expect(page.getByRole("option", { name: "note", selected: true })).toBeVisible();
  await expect(page.getByRole("alert").filter({ hasText: /\S/ })).toHaveCount(0);

  expect(servers.plain.sent("initialize")[0].params.protocolVersion).toBe("2025-06-18");
  expect(servers.off.received).toEqual([]);
  expect(servers.typed.provider.seen).toEqual([]);
  expect(servers.registered.provider.refreshes().map(({ fields }) => fields)).toMatchObject([
    { refresh_token: "made-up-refresh-registered", client_id: "registered-client", resource: servers.registered.url },
  ]);
});

test("in a new tab, only what version 1 was asked to remember still signs in", async ({ reopen, context, site }) => {
  await expect(serverLink(await reopen(), "registered")).toContainText("Connected");
  const other = await context.newPage();
  await other.goto(site.url);
  const tab = { servers: other.getByRole("navigation", { name: "Servers" }) };
  for (const alias of ["keyed", "registered"]) await expect(serverLink(tab, alias)).toContainText("Connected");
  for (const alias of ["plain", "basic", "typed"]) await expect(serverLink(tab, alias)).toContainText("Sign-in needed");
});

test("signing in again uses version 1's registered client, and its typed client and settings", async ({
  reopen,
  servers,
}) => {
  const { registered, typed } = servers;
  registered.provider.refresh.clear();
  typed.provider.access.clear();
  typed.provider.refresh.clear();
  typed.provider.quirks.metadata = { code_challenge_methods_supported: undefined };
  const app = await reopen();
  for (const alias of ["registered", "typed"]) {
    await app.show(alias);
    await expect(serverLink(app, alias)).toContainText("Sign-in needed");
    await app.button("Sign in").click();
    await expect(serverLink(app, alias)).toContainText("Connected");
  }

  expect(registered.provider.at("/register")).toEqual([]);
  expect(registered.provider.at("/authorize")[0].fields.client_id).toBe("registered-client");
  const { fields } = typed.provider.at("/authorize")[0];
  expect(fields).toMatchObject({ client_id: "typed-client", scope: "read write", audience: "notes-api" });
  expect(fields).not.toHaveProperty("resource");
  expect(typed.provider.at("/token").at(-1).headers.authorization).toBe(
    `Basic ${btoa("typed-client:made-up-client-secret")}`,
  );
});

test("a sign-in that version 1 began by redirect is finished", async ({ reopen, servers, fixture }) => {
  const { provider } = servers.registered;
  const { trace } = JSON.parse(fixture("web-storage-signing-in.json")).sessionStorage["gangway.sign-in"].value;
  const asked = new URL(trace.at(-1).request.url).searchParams;
  provider.access.set("fresh-token", "read");
  provider.routes["/token"] = () => ({ body: { access_token: "fresh-token", token_type: "Bearer" } });

  const path = `callback.html?code=fresh-code&state=${asked.get("state")}`;
  const app = await reopen({ over: ["web-storage-signing-in.json"], path });
  await expect(serverLink(app, "registered")).toContainText("Connected");
  const [{ fields }] = provider.at("/token");
  expect(fields).toMatchObject({ code: "fresh-code", client_id: "registered-client" });
  expect(createHash("sha256").update(fields.code_verifier).digest("base64url")).toBe(asked.get("code_challenge"));
});

test("version 1's lists paint before any server answers", async ({ reopen, servers, page }) => {
  for (const server of [servers.plain, servers.query, servers.path]) server.intercept = () => new Promise(() => {});
  const app = await reopen();
  const option = (name: string | RegExp) => page.getByRole("option", { name });
  for (const alias of ["path", "query", "plain"]) {
    await app.show(alias);
    await expect(serverLink(app, alias)).toContainText("Connecting");
    for (const name of ["note", "transfer"]) await expect(option(name)).toBeVisible();
  }
  await app.tab("Prompts");
  await expect(option("greet")).toBeVisible();
  await app.tab("Resources");
  for (const name of [/readme/, /day/]) await expect(option(name)).toBeVisible();
});

test("version 1's grants let agents call without asking, and nothing else is granted", async ({
  reopen,
  servers,
  page,
}) => {
  const app = await reopen();
  for (const alias of ["query", "path"]) {
    await app.sees(`${alias}__note`);
    expect(textOf(await app.agent.call(`${alias}__note`, { words: "again" }))).toBe("Noted again");
  }
  await app.sees("plain__note");
  await app.sees("gangway__read_resource");
  const read = await app.agent.call("gangway__read_resource", { server: "plain", uri: "notes://readme" });
  expect(read.content[0].resource.text).toBe("Read me first.");
  await app.callAnd("Deny", "plain__note");
  expect(servers.plain.calls()).toEqual([]);

  await app.tab("Agents");
  await page.getByText("Grants", { exact: true }).click();
  await expect(page.getByRole("listbox", { name: "grants" }).getByRole("option")).toHaveCount(6);
});

test.describe(() => {
  test.use({ locale: "pt-PT", timezoneId: "Europe/Lisbon" });

  test("version 1's policies hide, block, cache, redact, fill in, cut and limit", async ({ reopen, servers, page }) => {
    const app = await reopen();
    const call = async (name: string, args = {}) => textOf(await app.agent.call(name, args));
    await expect(serverLink(app, "basic")).toContainText("Connected");
    await app.sees("plain__lookup");
    await app.sees("keyed__note");
    expect(app.agent.names().filter((name) => /^basic__|__hidden$/.test(name))).toEqual([]);
    for (const name of ["plain__wipe", "keyed__note"]) expect(await call(name)).toContain("blocked");

    const hidden = "[redacted]";
    const redacted = { name: "Ada", email: hidden, orders: [{ card: hidden }], ticket: hidden };
    expect(JSON.parse(await call("plain__lookup"))).toEqual(redacted);
    expect(JSON.parse(await call("plain__lookup"))).toEqual(redacted);
    await call("plain__order", { item: "rope" });
    expect(await call("plain__essay")).toContain("Cut to 50 characters");
    expect(await call("plain__essay")).toContain("Too many calls");
    expect(servers.keyed.calls()).toEqual([]);
    expect(servers.plain.calls()).toEqual([
      { name: "lookup", arguments: {} },
      { name: "order", arguments: { item: "rope", zip: "90210", zone: "Europe/Lisbon", language: "pt-PT" } },
      { name: "essay", arguments: {} },
    ]);

    await app.show("plain");
    await app.tab("Server");
    await expect(page.getByRole("combobox", { name: "Lifetime" })).toHaveValue("300000");
    await expect(page.getByRole("spinbutton", { name: "Calls a second" })).toHaveValue("20");
    await expect(page.getByRole("spinbutton", { name: "Burst" })).toHaveValue("40");
  });
});

test("agents that version 1 paused stay paused, and come back in compact mode", async ({ reopen, page }) => {
  const app = await reopen({ over: ["web-storage-paused.json"] });
  await expect(serverLink(app, "plain")).toContainText("Connected");
  await expect(page.getByRole("tab", { name: "Agents", selected: true })).toBeVisible();
  await expect(page.getByRole("checkbox", { name: "Mirror to console" })).toBeChecked();
  expect(app.agent.names()).toEqual([]);
  await app.button("Resume agents").click();
  await app.sees("gangway__search_tools");
  expect(app.agent.names()).not.toContain("plain__note");
});

test("version 1's server list exports as it did, once its plain query value is kept", async ({ reopen, fixture }) => {
  const app = await reopen();
  await app.button("Export the server list").click();
  await app.dialog.getByRole("checkbox", { name: "Keep team=blue" }).check();
  expect(JSON.parse(await app.download("Download"))).toEqual(JSON.parse(fixture("mcp.json")));
});

test("version 1's exported server list imports", async ({ app, fixture }) => {
  await app.button("Import a server list").click();
  await app.dialog.getByRole("textbox", { name: "Server list" }).fill(fixture("mcp.json"));
  await app.dialog.getByRole("button", { name: "Import" }).click();
  await expect(serverLink(app, "off")).toContainText("Connected");
  await expect(serverLink(app, "plain")).toContainText("Sign-in needed");
});
