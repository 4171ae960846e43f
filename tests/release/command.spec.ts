import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import Database from "libsql";
import { COMMAND, expect, test as base, textOf } from "../pages/support.ts";
import { openApp } from "../support/app.ts";
import { readFixture, seed } from "./profile.ts";
import { PIZZA_PAGE, startLauncher } from "./servers.ts";

const test = base.extend<{ registry: { url: string; entries: { id: string; firstSeen: string }[] } }>({
  /** Version 1's registry, where the command looks for it, and what version 1 listed from it. */
  registry: async ({ gangway, host }, use) => {
    const site = await host({ "/pizza": PIZZA_PAGE });
    const url = `${site.origin}/pizza`;
    // Version 1 derived a tool's key from its page's URL, port included.
    const keyOf = (name: string) =>
      createHash("sha256")
        .update(JSON.stringify([url, name]))
        .digest("hex")
        .slice(0, 16);
    const placeholders = {
      pizza: site.origin,
      "pizza-name": site.name,
      "addTopping-key": keyOf("addTopping"),
      "yoyaku-key": keyOf("yoyaku"),
    };
    await mkdir(dirname(gangway.env.GANGWAY_REGISTRY));
    const database = new Database(gangway.env.GANGWAY_REGISTRY);
    database.exec(readFixture("registry.sql", placeholders));
    database.close();
    await use({ url, entries: JSON.parse(readFixture("registry-list.json", placeholders)) });
  },
});

const listed = async (gangway, ...args: string[]) =>
  JSON.parse((await gangway.run("registry", ...args, "--json")).stdout);

test("version 1's registry lists, searches and forgets", async ({ gangway, registry }) => {
  const [topping, booking] = registry.entries;
  expect(await listed(gangway, "list")).toMatchObject([topping, booking]);
  for (const words of ["adding toppings", "basil"])
    expect(await listed(gangway, "search", words)).toMatchObject([topping]);
  expect(await listed(gangway, "search", "予約")).toMatchObject([booking]);
  expect((await gangway.run("registry", "forget", topping.id)).stdout).toContain("Forgot 1 tool");
  expect(await listed(gangway, "search", "pizza")).toMatchObject([booking]);
});

test("an agent runs a tool by the id that version 1 gave it", async ({ gangway, registry }) => {
  const [{ id, firstSeen }] = registry.entries;
  const agent = await gangway.stdio([]);
  const { matches } = (await agent.call("webmcp_search_registry", { query: "topping" })).structuredContent;
  expect(matches).toMatchObject([{ id, url: registry.url }]);
  expect(textOf(await agent.call("webmcp_execute_registry_tool", { id, input: { name: "olive" } }))).toBe(
    "Added olive",
  );
  await agent.close();
  expect(await listed(gangway, "list")).toMatchObject([{ id, firstSeen, useCount: 3 }, { name: "yoyaku" }]);
});

test("a stdio server keeps its grant from version 1's launcher, under a new token", async ({ page, own, folder }) => {
  const launcher = await own(startLauncher(COMMAND, folder));
  const files = ["launcher-web-storage.json", "launcher-gangway-grants.json"];
  await seed(page, launcher.origin, files, { launcher: launcher.origin });
  const app = await openApp(page, launcher.url);
  await expect(app.servers.getByRole("link")).toHaveText([/^bell\s*Connected/]);
  await app.sees("bell__ring");
  expect(textOf(await app.agent.call("bell__ring"))).toBe("Rang");
});
