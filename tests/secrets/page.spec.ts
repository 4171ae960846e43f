import { exec } from "node:child_process";
import { promisify } from "node:util";
import { field, formTool, historyRows, run, saveAs, STRING } from "../bench/helpers.ts";
import { expect, expectAccessible, test } from "../support/app.ts";
import { text, tool } from "../support/mock-server.ts";

test("a weak password is masked in its own exchange alone, and resends send what was sent", async ({
  app,
  mock,
  page,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const server = await mock({ tools: [tool("test_login"), tool("search")] });
  await app.connect(server.url);
  const [query, login] = [{ query: "latest tester test" }, { user: "tester", password: "test" }];
  await app.callAnd("Allow once", "mock__test_login", login);
  await app.callAnd("Allow once", "mock__search", query);
  await app.button("Wire log").click();
  await page.getByRole("searchbox", { name: "Search messages" }).fill("tools/call");
  const rows = page.getByRole("listbox", { name: "Messages" }).getByRole("option");
  await expect(rows).toHaveText([/search/, /test_login/]);
  const [loginRow, searchRow] = (await app.download("Export messages"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(loginRow.message.params.arguments).toEqual({ user: "tester", password: "••••••" });
  expect(loginRow.reply.result).toMatchObject(text({ password: "••••••", user: "tester" }));
  expect(searchRow.reply.result).toMatchObject(text(query));

  await rows.first().click();
  await app.button("Copy as curl").click();
  await promisify(exec)(await page.evaluate(() => navigator.clipboard.readText()), { env: { PATH: process.env.PATH } });
  await rows.filter({ hasText: "test_login" }).click();
  await app.button("Edit and resend").click();
  await expect(page.getByRole("textbox", { name: "Params" })).toHaveValue(/"password": "••••••"/);
  await app.button("Send").click();
  await expect(page.getByRole("region", { name: "Reply" })).toBeVisible();
  expect(server.calls().slice(2)).toEqual([
    { name: "search", arguments: query },
    { name: "test_login", arguments: login },
  ]);
});

test("Compare says which secrets changed, or that it could not look", async ({ app, mock, page }) => {
  await app.connect((await mock({ tools: [formTool("price", { token: STRING }, { run: () => text("1") })] })).url);
  await app.choose("price");
  for (const [index, token] of ["ETH", "BTC"].entries()) {
    await run(app, { token });
    await expect(historyRows(page)).toHaveCount(index + 1);
  }
  await app.button("Compare").click();
  await expect(app.dialog).toContainText("Changed, and hidden as a secret: token.");
  await page.reload();
  await app.button("Compare").click();
  await expect(app.dialog).toContainText(/Not compared, .*: token\./);
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await app.button("Options for token").click();
  await app.button("Not a secret").click();
  await expect(field(page, "token")).not.toHaveAttribute("type", "password");
  await run(app, { token: "SOL" });
  await expect(historyRows(page).first()).toContainText('{"token":"SOL"}');
  await app.button("Policy").click();
  await app.button("Remove field token").click();
  await app.button("Done").click();
  await expect(field(page, "token")).toHaveAttribute("type", "password");
});

test("Test all never calls a masked value the same, and compares it once it is no secret", async ({ app, mock }) => {
  let token = "USDC";
  await app.connect(
    (await mock({ tools: [formTool("pool", { token: STRING }, { run: () => text({ token, size: 1 }) })] })).url,
  );
  await app.choose("pool");
  await run(app, { token: "DAI" });
  await saveAs(app, "first");
  await app.button("Saved calls").click();
  const testAll = async (tally: string) => {
    await app.button("Test all").click();
    await expect(app.page.locator(".suite-tally")).toHaveText(tally);
  };
  await testAll("1 partly compared");
  await app.button("Mark token as not a secret").click();
  await app.button("Not a secret").click();
  await app.button("Keep the new result").click();
  await testAll("1 same");
  token = "WETH";
  await app.page.reload();
  await app.button("Saved calls").click();
  await testAll("1 changed");
  await expect(app.dialog).toContainText(/USDC.*WETH/);
});

test("a part of an address that the person keeps is in every export", async ({ app, mock, page }) => {
  const server = await mock();
  await app.connect(`${server.url}?region=eu&pass=hush`);
  await app.button("Export the server list").click();
  await page.getByRole("checkbox", { name: "Keep region=eu in mock" }).check();
  await expectAccessible(page);
  expect(await app.download("Download")).toContain(`${server.url}?region=eu&pass=\${MCP_MOCK_KEY}`);
  await app.button("Close").click();
  await app.callAnd("Allow once", "mock__read");
  await app.tab("Activity");
  expect(JSON.parse(await app.download("Export JSONL")).serverUrl).toBe(`${server.url}?region=eu&pass=••••••`);
});
