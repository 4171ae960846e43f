import { STDIO_SERVER } from "../launcher/processes.ts";
import { textOf } from "../support/agent.ts";
import { openApp } from "../support/app.ts";
import { readTool, text, tool } from "../support/mock-server.ts";
import { expect, importList, save, saved, test } from "./support.ts";

const tools = [readTool("read", { run: () => text({ email: "ann@example.com" }) }), tool("write")];
const RULES = { redact: [{ key: "email" }], tools: { write: { enabled: false } } };

test("a stdio server whose arguments change keeps its rules and loses its grants", async ({ page, relaunch }) => {
  const open = async (...more: string[]) => {
    const command = { name: "files", command: process.execPath, args: [STDIO_SERVER, "modern", ...more], env: {} };
    const app = await openApp(page, await relaunch({ commands: [command] }));
    await app.sees("files__echo");
    return app;
  };
  const addRule = async (index: number, pattern: string) => {
    const { url } = (await saved(page, "gangway:servers"))[index];
    const all = await saved(page, "gangway:policies").catch(() => ({}));
    await save(page, "gangway:policies", { ...all, [url]: { redact: [...(all[url]?.redact ?? []), { pattern }] } });
  };
  await (await open()).callAnd("Always allow", "files__echo", { text: "x" });
  await addRule(0, "tulip");

  let app = await open("/another/folder");
  expect(textOf(await app.callAnd("Allow once", "files__echo", { text: "tulip" }))).not.toContain("tulip");
  await expect(page.getByText(/files took over the restrictions/)).toBeVisible();
  await page.reload();
  await app.sees("files__echo");
  await expect(page.getByText(/took over/)).toHaveCount(0);

  // A rule that was added meanwhile follows the name back too.
  await addRule(1, "daisy");
  app = await open();
  expect(textOf(await app.agent.call("files__echo", { text: "tulip daisy" }))).not.toMatch(/tulip|daisy/);
});

for (const [change, before, after] of [
  ["a rotated key", "/mcp?key=first", "/mcp?key=second"],
  ["an added query", "/mcp", "/mcp?toolsets=all"],
  ["a path that probing found", "/mcp?key=first", "/?key=second"],
]) {
  test(`restrictions follow ${change}`, async ({ app, page, mock }) => {
    const server = await mock({ tools });
    await save(page, "gangway:policies", { [server.origin + before]: RULES });
    await page.reload();
    await app.connect(server.origin + after);
    expect(textOf(await app.callAnd("Allow once", "mock__read"))).not.toContain("ann@");
    expect(app.agent.names()).not.toContain("mock__write");
    await expect(page.getByText(/took over the restrictions/)).toHaveCount(1);
  });
}

test("an imported name takes restrictions to another origin, even after a removal, but no constant", async ({
  app,
  page,
  mock,
}) => {
  const [old, moved] = [await mock({ tools }), await mock({ tools })];
  const enrich = { tenant: { value: "acme" }, apiKey: { value: "hunter2" } };
  await save(page, "gangway:policies", { [old.url]: { ...RULES, notSecret: ["token"], tools: { read: { enrich } } } });
  await page.reload();
  await importList(app, { crm: { url: old.url } });
  await app.sees("crm__read");
  await app.tab("Server");
  await app.button("Remove server").click();
  await app.button("Remove").click();
  await app.tab("Tools");
  await importList(app, { crm: { url: moved.url } });
  await expect(page.getByText(/filled-in tenant, apiKey .*emptied/)).toBeVisible();
  expect((await saved(page, "gangway:policies"))[moved.url]).toMatchObject({
    redact: RULES.redact,
    tools: { read: { consent: "block", enrich: { tenant: { value: "" }, apiKey: { value: "" } } } },
  });
  expect((await saved(page, "gangway:policies"))[moved.url].notSecret).toBeUndefined();
});

test("a local server that moved to another port is known by the name that it gives", async ({ app, page, mock }) => {
  const [old, moved] = [await mock({ tools }), await mock({ tools })];
  await old.close();
  await save(page, "gangway:policies", { [old.url]: RULES });
  await save(page, "gangway:servers", [{ url: old.url, alias: "mock" }]);
  await page.reload();
  await app.connect(moved.url);
  expect(textOf(await app.callAnd("Allow once", "mock-2__read"))).not.toContain("ann@");
});
