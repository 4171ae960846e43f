import { textOf } from "../support/agent.ts";
import { expect, expectAccessible, openApp, test } from "../support/app.ts";
import { readTool, text, tool } from "../support/mock-server.ts";

const storedValue = (page, key: string) => page.evaluate((name) => JSON.parse(localStorage[name]).value, key);

for (const burst of [3, 100]) {
  test(`a burst of ${burst} is shared by two tabs, and a reload does not refill it`, async ({
    app,
    mock,
    page,
    context,
    site,
  }) => {
    const server = await mock();
    await app.connect(server.url);
    await app.allowAll();
    await page.getByRole("spinbutton", { name: "Calls a second" }).fill("0.001");
    await page.getByRole("spinbutton", { name: "Burst" }).fill(String(burst));
    await page.keyboard.press("Tab");
    const other = await openApp(await context.newPage(), site.url);
    await other.sees("mock__read");
    await Promise.all(
      [app, other].map(async ({ agent }) => {
        while (!(await agent.call("mock__read")).isError);
      }),
    );
    expect(server.calls()).toHaveLength(burst);
    await other.page.close();
    await page.reload();
    await app.sees("mock__read");
    expect(textOf(await app.agent.call("mock__read"))).toContain("Too many calls");
  });
}

test("nothing is cached while a write of a tab that has closed may be running", async ({
  app,
  mock,
  context,
  site,
}) => {
  let version = 0;
  const tools = [readTool("read", { run: () => text(version) }), tool("write", { run: () => new Promise(() => {}) })];
  const server = await mock({ tools });
  await app.connect(server.url);
  await app.allowAll();
  await app.page.getByRole("checkbox", { name: "Cache read-only results" }).check();
  const other = await openApp(await context.newPage(), site.url);
  await other.sees("mock__write");
  await other.agent.start("mock__write");
  await expect.poll(() => server.calls()).toHaveLength(1);
  await other.page.close();
  await app.agent.call("mock__read");
  version++;
  expect(textOf(await app.agent.call("mock__read"))).toBe("1");
});

test("two tabs that add rules at once keep them all, and a removed one stays removed", async ({
  app,
  mock,
  context,
  site,
}) => {
  const server = await mock();
  await app.connect(server.url);
  const tabs = [app, await openApp(await context.newPage(), site.url)];
  for (const { tab } of tabs) await tab("Server");
  const start = Date.now() + 500;
  await Promise.all(
    tabs.map(({ page }, index) =>
      page.getByRole("textbox", { name: "What to redact" }).evaluate(
        async (input: HTMLInputElement, [prefix, at]) => {
          while (Date.now() < Number(at));
          for (let n = 0; n < 20; n++) {
            input.value = `${prefix}${n}`;
            input.dispatchEvent(new Event("input"));
            input.form.requestSubmit();
            if (n % 4 === 3) await new Promise((resolve) => setTimeout(resolve));
          }
        },
        ["ab"[index], start],
      ),
    ),
  );
  for (const { button } of tabs) await expect(button(/^Remove key/)).toHaveCount(40);
  await tabs[1].button("Remove key a3").click();
  for (const { button } of tabs) await expect(button(/^Remove key/)).toHaveCount(39);
  expect((await storedValue(app.page, "gangway:policies"))[server.url].redact).toHaveLength(39);
});

test("a saved server survives a write by a tab that had not yet heard of it", async ({ app, mock, context, site }) => {
  const [first, second] = [await mock(), await mock()];
  await app.connect(first.url);
  const other = await context.newPage();
  await other.goto(`${site.url}icon.svg`);
  const before = await other.evaluate(() => localStorage["gangway:servers"]);
  await app.connect(second.url);
  await other.evaluate((stale) => localStorage.setItem("gangway:servers", stale), before);
  await expect
    .poll(async () => (await storedValue(other, "gangway:servers")).map(({ url }) => url))
    .toEqual([first.url, second.url]);
});

for (const [key, damaged] of [
  ["gangway:policies", '{"version":1,"value":{"a":{"redact":[{"key":"ema'],
  ["gangway:settings", "{"],
]) {
  test(`Resume offers a way out of ${key} = ${damaged}, and keeps the text`, async ({ app, mock, page }) => {
    await app.connect((await mock()).url);
    await page.evaluate(([name, value]) => localStorage.setItem(name, value), [key, damaged]);
    await page.reload();
    await app.button("Resume agents").click();
    await expect(app.dialog).toContainText(key);
    await expectAccessible(page);
    await app.button("Set aside and start afresh").click();
    expect(await page.evaluate(() => Object.values(localStorage))).toContain(damaged);
    await expect(page.getByRole("alert")).toHaveCount(0);
    await app.button("Resume agents").click();
    await app.sees("mock__write");
  });
}

test("what a newer version stored is not offered for setting aside", async ({ app, page }) => {
  await page.evaluate(() => localStorage.setItem("gangway:policies", '{"version":99}'));
  await page.reload();
  await app.button("Resume agents").click();
  await expect(app.dialog.getByRole("button")).toHaveText(["Cancel", "Reload"]);
});
