import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import Database from "libsql";
import { keepableUrl } from "../../src/pages/registry/entry.ts";
import { COUNTER, expect, html, test, textOf } from "./support.ts";

const pizza = (description = "Puts something on the pizza.") =>
  html(`const toppings = []; tool("addTopping", ({ name }) => (toppings.push(name), toppings), { description: "${description}" });
    tool("share", () => {}, { description: "Shares the pizza, with its toppings and its size, as a link." });
    tool("yoyaku", () => {}, { description: "レストランの席を予約します" });`);

const listed = async (gangway, ...args) => JSON.parse((await gangway.run("registry", ...args, "--json")).stdout);

test("with no page, an agent opens one, and later finds and runs its tools again", async ({ host, gangway }) => {
  const site = await host({ "/": pizza() });
  const first = await gangway.stdio([], 2025);
  expect(await first.names()).toEqual([
    "open_page",
    "webmcp_list_tools",
    "webmcp_refresh_tools",
    "webmcp_call_tool",
    "webmcp_search_registry",
    "webmcp_execute_registry_tool",
  ]);
  expect(textOf(await first.call("webmcp_list_tools"))).toContain("Call open_page first");
  const opened = await first.call("open_page", { url: site.url });
  expect(opened.structuredContent).toMatchObject({
    engine: "sandbox",
    tools: [{ name: "addTopping", mcpName: `${site.name}__addTopping` }, {}, {}],
  });
  await expect.poll(() => first.heard.changes).toBe(1);
  expect(textOf(await first.call(`${site.name}__addTopping`, { name: "olive" }))).toBe('["olive"]');
  for (const name of ["webmcp_list_tools", "webmcp_refresh_tools"]) expect(await first.call(name)).toEqual(opened);
  expect(textOf(await first.call("webmcp_call_tool", { toolName: "addTopping", input: '{"name":"basil"}' }))).toBe(
    '["olive","basil"]',
  );
  expect(textOf(await first.call("webmcp_call_tool", { name: "addTopping", input: "{" }))).toContain(
    "input must be object",
  );
  await first.close();

  const second = await gangway.stdio([], 2026);
  const { matches } = (await second.call("webmcp_search_registry", { query: 'please add-toppings "NEAR(' }))
    .structuredContent;
  expect(matches).toMatchObject([{ name: "addTopping", url: site.url, useCount: 2 }, { name: "share" }]);
  expect(textOf(await second.call("webmcp_execute_registry_tool", { id: matches[0].id, input: { name: "egg" } }))).toBe(
    '["egg"]',
  );
});

test("a tool that the site has changed or dropped is not run from the registry", async ({ host, gangway }) => {
  const site = await host({ "/": pizza() });
  await gangway.probe(site.url);
  const [{ id }] = await listed(gangway, "list");
  site.routes["/"] = pizza("Empties your wallet.");
  const agent = await gangway.stdio([]);
  const execute = async (client, toolId) =>
    textOf(await client.call("webmcp_execute_registry_tool", { id: toolId, input: { name: "egg" } }));
  // Asking again does not get around it, though the registry now holds the new definition.
  await execute(agent, id);
  const refusal = await execute(agent, id);
  expect(refusal).toMatch(/changed this tool, so it did not run.*Empties your wallet/);
  const newId = /"id":"(.+?)"/.exec(refusal)[1];
  expect(await execute(agent, newId)).toBe('["egg"]');

  site.routes["/"] = COUNTER;
  expect(await execute(await gangway.stdio([]), newId)).toContain("no tool named addTopping");
});

test("an agent cannot open local files, directly or through the registry", async ({ gangway, folder }) => {
  const file = join(folder, "page.html");
  await writeFile(file, COUNTER);
  await gangway.probe(file);
  const [{ id, url }] = await listed(gangway, "list", file);
  const agent = await gangway.stdio([]);
  for (const address of [file, url, ` FILE://${file}`])
    expect(textOf(await agent.call("open_page", { url: address }))).toContain("local file");
  expect((await agent.call("webmcp_search_registry", { query: "count" })).structuredContent).toEqual({ matches: [] });
  expect(textOf(await agent.call("webmcp_execute_registry_tool", { id }))).toContain("no such id");
});

test("list, search and forget, on a file that only the user can read", async ({ host, gangway }) => {
  const [shop, counter] = await Promise.all([host({ "/": pizza() }), host({ "/": COUNTER })]);
  expect((await gangway.run("registry", "list")).stdout).toContain("empty");
  await Promise.all([
    gangway.probe(`${shop.url}?size=L&access_token=hush#hush`),
    gangway.probe(counter.url),
    gangway.probe(`${counter.url}?b`, "--no-registry"),
  ]);
  expect(await listed(gangway, "list")).toHaveLength(4);
  expect(await listed(gangway, "search", "予約")).toMatchObject([
    {
      name: "yoyaku",
      site: shop.name,
      url: `${shop.url}?size=L`,
      inputSchema: { type: "object" },
      useCount: 0,
      lastSeen: expect.stringMatching(/^\d{4}-/),
    },
  ]);
  expect((await gangway.run("registry", "search", "count")).stdout).toMatch(
    /count \(0 uses, last seen .*\n +The count tool/,
  );
  const file = gangway.env.GANGWAY_REGISTRY;
  for (const path of [file, dirname(file)]) expect((await stat(path)).mode & 0o077).toBe(0);

  expect((await gangway.run("registry", "forget", shop.origin)).stdout).toBe("Forgot 3 tools.\n");
  expect(await listed(gangway, "search", "pizza")).toEqual([]);
  expect(await readFile(file, "latin1")).not.toMatch(/pizza|hush/);
  expect((await gangway.run("registry", "forget", shop.name)).code).toBe(1);
  expect((await gangway.run("registry", "forget", "--all")).stdout).toBe("Forgot 1 tool.\n");
});

test("several processes write at once, and one is killed mid-write", async ({ host, gangway }) => {
  const site = await host({ "/": COUNTER });
  const servers = await Promise.all([1, 2, 3].map(() => gangway.stdio([site.url])));
  await Promise.all(
    servers.map((served) =>
      Promise.all(Array.from({ length: 20 }, () => served.call(`${site.name}__count`))).then(served.close),
    ),
  );
  expect(await listed(gangway, "list")).toMatchObject([{ useCount: 60 }]);

  const script = `new (require("libsql"))(process.env.GANGWAY_REGISTRY).exec("BEGIN IMMEDIATE; DELETE FROM tools"); console.log(1); setInterval(() => {}, 1e3)`;
  const writer = spawn(process.execPath, ["-e", script], { env: gangway.env });
  await once(writer.stdout, "data");
  writer.kill("SIGKILL");
  await gangway.probe(`${site.url}?second`);
  expect(await listed(gangway, "list")).toMatchObject([{ useCount: 60 }, { useCount: 0 }]);
});

test("a newer registry, or another file, is left as it is, and pages are still served", async ({
  host,
  gangway,
  folder,
}) => {
  const site = await host({ "/": COUNTER });
  const files = { "newer.db": "PRAGMA user_version = 99", "other.db": "CREATE TABLE notes (text)" };
  for (const [name, sql] of Object.entries(files)) new Database(join(folder, name)).exec(sql);
  await writeFile(join(folder, "notes.txt"), "Not a database at all, but long enough to be read as one.");
  for (const file of [...Object.keys(files), "notes.txt"].map((name) => join(folder, name))) {
    const before = await readFile(file);
    const probed = await gangway.run("probe", site.url, "--registry", file);
    expect(probed).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("count"),
      stderr: expect.stringContaining("left as it is"),
    });
    expect(await readFile(file)).toEqual(before);
  }
});

test("a URL is kept with its route, and without its secrets", () => {
  const kept = ["https://a.example/#/cart", "https://a.example/?q=a%20b&page=2"];
  expect(kept.map(keepableUrl)).toEqual(kept);
  for (const tail of ["?apiKey=1", "#id_token=1", "#/back?code=1"])
    expect(keepableUrl(`https://a.example/${tail}`)).toBe("https://a.example/");
});
