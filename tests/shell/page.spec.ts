import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/app.ts";
import { browserPath } from "../support/browser.ts";
import { listen, serveFolder } from "../support/http.ts";
import { readTool, tool } from "../support/mock-server.ts";

test("the first screen loads at most 50 kB of gzipped JavaScript, from its own host alone", async ({ page, site }) => {
  const loaded: string[] = [];
  page.on("request", (request) => loaded.push(request.url()));
  await page.goto(site.url, { waitUntil: "networkidle" });
  await expect(page.getByRole("textbox", { name: "Server URL" })).toBeFocused();
  expect(loaded.filter((url) => !url.startsWith(site.url))).toEqual([]);
  const sizes = loaded
    .filter((url) => url.endsWith(".js"))
    .map((url) => gzipSync(readFileSync(`dist/web/${url.slice(site.url.length)}`)).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(50_000);
  expect(await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content")).not.toContain(
    "unsafe",
  );
});

for (const width of [1440, 360]) {
  test(`every tab is accessible and fits at ${width} px`, async ({ app, page, mock }) => {
    test.slow();
    const check = async () => {
      await expectAccessible(page);
      const overflowing = await page
        .locator("html, .panel:not([hidden])")
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.id));
      expect(overflowing).toEqual([]);
    };
    await page.setViewportSize({ width, height: 800 });
    await check();
    await app.button("Try the demo server").click();
    await app.callAnd("Always allow", "demo__list_berths");
    for (const name of await page
      .getByRole("tab")
      .evaluateAll((tabs) => tabs.map((tab) => tab.firstChild.textContent))) {
      await app.tab(name);
      await expect(page.getByRole("tabpanel")).not.toBeEmpty();
      const first = page.getByRole("tabpanel").getByRole("listbox").getByRole("option").first();
      if (await first.count()) await first.click();
      await check();
    }
    await app.button("Wire log").click();
    await page.getByRole("listbox", { name: "Messages" }).getByRole("option").first().click();
    await check();
    await app.submit((await mock({ cors: {} })).url);
    await expect(page.getByText("If you cannot change the server")).toBeVisible();
    await check();
    await page.keyboard.press("Control+k");
    await expect(app.dialog).toBeVisible();
    await check();
  });
}

test("without WebMCP it is still an explorer, and says how to turn WebMCP on", async ({ site, mock }) => {
  const server = await mock();
  const browser = await chromium.launch({ executablePath: browserPath(), args: ["--disable-features=WebMCP"] });
  try {
    const page = await browser.newPage();
    await page.goto(`${site.url}?server=${encodeURIComponent(server.url)}`);
    await page.getByRole("button", { name: "Connect" }).click();
    await page.getByRole("option", { name: "read" }).click();
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await expect(page.getByRole("region", { name: "Result" })).toContainText("{}");
    await page.getByRole("button", { name: "WebMCP is off" }).click();
    await expect(page.getByText("chrome://flags/#enable-webmcp-testing")).toBeVisible();
    await page.getByRole("option", { name: "mock__write" }).click();
    await page.getByRole("textbox", { name: "Input" }).fill('{"n": 1}');
    await page.getByRole("button", { name: "Call as an agent" }).click();
    await page.getByRole("button", { name: "Allow once" }).click();
    await expect
      .poll(() => server.calls())
      .toEqual([
        { name: "read", arguments: {} },
        { name: "write", arguments: { n: 1 } },
      ]);
  } finally {
    await browser.close();
  }
});

test("a host that forbids WebMCP is named as the cause", async ({ page, own }) => {
  await page.goto((await own(serveFolder("dist/web", { headers: { "permissions-policy": "tools=()" } }))).url);
  await page.getByRole("button", { name: "WebMCP is blocked" }).click();
  await expect(page.getByText("Permissions-Policy")).toBeVisible();
});

test("a link fills the field and waits for a click", async ({ page, site, mock }) => {
  const server = await mock();
  await page.goto(`${site.url}?server=${encodeURIComponent(server.url)}`, { waitUntil: "networkidle" });
  await expect(page.getByRole("textbox", { name: "Server URL" })).toHaveValue(server.url);
  expect(server.received).toEqual([]);
});

test("it does not run inside another site's frame", async ({ page, site, own }) => {
  const other = await own(
    listen((_request, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end(`<iframe src="${site.url}"></iframe>`),
    ),
  );
  await page.goto(other.origin);
  await expect(page.frameLocator("iframe").getByText("does not run inside another site")).toBeVisible();
  await expect(page.frameLocator("iframe").getByRole("textbox")).toHaveCount(0);
});

test("a return visit paints the remembered list before the server answers, marked as not live", async ({
  app,
  mock,
  page,
}) => {
  const server = await mock();
  await app.connect(server.url);
  const isSaved = () =>
    new Promise((resolve) => {
      indexedDB.open("gangway-lists").onsuccess = ({ target }) =>
        (target["result"].transaction("lists").objectStore("lists").count().onsuccess = (event) =>
          resolve(event.target.result));
    });
  await app.sees("mock__read");
  await expect
    .poll(() => page.evaluate(() => indexedDB.databases().then((all) => all.map(({ name }) => name))))
    .toContain("gangway-lists");
  await expect.poll(() => page.evaluate(isSaved)).toBe(1);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  server.intercept = () => held;
  await page.reload();
  await expect(page.getByRole("option")).toHaveCount(2);
  await expect(page.getByText("Not live yet")).toBeVisible();
  expect(app.agent.names()).toEqual([]);
  release();
  await app.sees("mock__read");
  await expect(page.getByText("Not live yet")).toHaveCount(0);
});

test("disconnecting lasts, ends the session, and removing forgets the grants", async ({ app, mock, page }) => {
  const server = await mock({ era: "session" });
  await app.connect(server.url);
  await app.allowAll();
  await app.button("Disconnect").click();
  await expect.poll(() => server.received.some(({ http }) => http === "DELETE")).toBe(true);
  await page.reload();
  await expect(app.servers).toContainText("Disconnected");
  await app.button("Turn back on").click();
  await app.sees("mock__write");
  await app.button("Remove server").click();
  await app.button("Remove").click();
  await app.tab("Tools");
  await app.connect(server.url);
  await app.callAnd("Deny", "mock__write");
  expect(server.calls()).toEqual([]);
});

test("data from a newer release is left as it is", async ({ app, mock, page }) => {
  const newer = JSON.stringify({ version: 99, value: { later: true } });
  await page.evaluate((text) => localStorage.setItem("gangway:servers", text), newer);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("a newer version of Gangway wrote it");
  await app.connect((await mock()).url);
  expect(await page.evaluate(() => localStorage.getItem("gangway:servers"))).toBe(newer);
});

test("the keyboard alone filters, chooses and runs among 5,000 tools, 20 or more in view", async ({
  app,
  mock,
  page,
}) => {
  const tools = [
    ...Array.from({ length: 4998 }, (_, n) => tool(`tool_${n}`)),
    readTool("other", { description: "Gives a big piece of text." }),
    readTool("big_text"),
  ];
  const server = await mock({ tools });
  await app.connect(server.url);
  await expect(page.getByRole("option").nth(19)).toBeInViewport();
  expect(await page.getByRole("option").count()).toBeLessThan(60);
  await page.getByRole("searchbox", { name: "Filter" }).fill("big text");
  await expect(page.getByRole("option")).toHaveText([/^big_text/, /^other/]);
  await page.keyboard.press("ArrowDown");
  await expect(app.button("Run")).toBeVisible();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => server.calls().map(({ name }) => name)).toEqual(["big_text"]);

  await page.keyboard.press("Control+k");
  await app.dialog.getByRole("textbox").fill("tool 4321");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "tool_4321" })).toBeVisible();
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => server.calls().at(-1).name).toBe("tool_4321");
});

test("a list that changed unannounced is refreshed by a click, and the chosen tool is in view after a reload", async ({
  app,
  mock,
  page,
}) => {
  const server = await mock({ capabilities: { tools: {} } });
  await app.connect(server.url);
  server.tools = Array.from({ length: 200 }, (_, n) => tool(`tool_${n}`));
  await app.button("Refresh").click();
  await app.sees("mock__tool_150");
  await page.keyboard.press("/");
  await page.keyboard.type("tool_150");
  await page.keyboard.press("ArrowDown");
  await page.reload();
  await expect(page.getByRole("option", { selected: true })).toBeInViewport();
  await app.connect(`${server.url}/`);
  await expect(app.servers.getByRole("listitem")).toHaveCount(1);
});

test("a redaction rule that is typed is added by Done", async ({ app, mock }) => {
  const fail = () => Promise.reject(Object.assign(new Error("Down"), { data: { pin: 1, trace: "at line 1" } }));
  await app.connect((await mock({ tools: [tool("fail", { run: fail })] })).url);
  await app.choose("fail");
  await app.button("Policy").click();
  await app.dialog.getByRole("textbox", { name: "What to redact" }).fill("pin");
  await app.button("Done").click();
  expect((await app.callAnd("Allow once", "mock__fail")).structuredContent).toEqual({
    pin: "[redacted]",
    trace: "at line 1",
  });
});
