import { spawn } from "node:child_process";
import { once } from "node:events";
import { attachAgent, textOf } from "../support/agent.ts";
import { expect, test } from "../support/app.ts";
import { freePort } from "../support/http.ts";
import { openSite, serveSite } from "../support/library.ts";
import { readTool, tool } from "../support/mock-server.ts";

declare const gangway: typeof import("../../src/library.ts");
declare let bridge: import("../../src/library.ts").Gangway;
declare const seen: unknown[];

test("three lines bridge a server, under a strict CSP and a hostile style sheet, and close() undoes it all", async ({
  page,
  own,
  mock,
}) => {
  const server = await mock({
    era: "session",
    tools: [tool("write", { inputSchema: { type: "object", required: ["n"] } })],
  });
  const css =
    "* { color: red !important; font-size: 40px } div, dialog { display: none } button { visibility: hidden }";
  const agent = await openSite(page, (await own(serveSite("<p>Mine</p>", css))).origin);
  await page.evaluate((url) => (window["bridge"] = gangway.createBridge()).connect(url).then(() => {}), server.url);
  await expect.poll(() => agent.names()).toEqual(["mock__write"]);

  expect(textOf(await agent.call("mock__write"))).toContain("n is required");
  const reply = agent.call("mock__write", { n: 1 });
  await expect(page.getByRole("dialog")).toHaveCSS("font-size", "13px");
  await expect(page.getByRole("dialog")).toHaveCSS("color", "rgb(27, 31, 39)");
  await expect(page.getByText("Mine")).toHaveCSS("font-size", "40px");
  await page.getByRole("button", { name: "Allow once" }).click();
  expect(textOf(await reply)).toBe('{"n":1}');

  const waiting = page.evaluate(() => bridge.call("mock__write", { n: 2 }));
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.evaluate(() => bridge.close());
  expect(textOf(await waiting)).toContain("closed");
  await expect
    .poll(() => [agent.names(), page.workers(), server.streams.size, server.received.at(-1).http])
    .toEqual([[], [], 0, "DELETE"]);
  expect(await page.evaluate(() => [document.body.children.length, document.title])).toEqual([1, "Site"]);
  expect(server.calls()).toHaveLength(1);
});

test("custom stages, a custom consent UI, conditions, credentials and events", async ({ page, own, mock }) => {
  const server = await mock({ tools: [readTool("read"), tool("pay")] });
  const agent = await openSite(page, (await own(serveSite())).origin);
  await page.evaluate(async (url) => {
    window["seen"] = [];
    window["bridge"] = gangway.createBridge({
      askConsent: ({ tool, args }) => (seen.push([tool.name, args]), "always"),
      stages: [(call, next) => next({ ...call, args: { ...call.args, staged: true } })],
      policy: { redact: [{ key: "pin" }] },
    });
    bridge.on("call", ({ tool, outcome }) => seen.push(`${tool} ${outcome}`));
    const pay = { enabled: () => window["member"] === true, enrich: { user: async () => "me" } };
    await bridge.connect(url, {
      alias: "Shop",
      credentials: { bearer: " Bearer abc12345 " },
      policy: { tools: { pay } },
    });
  }, server.url);
  await expect.poll(() => agent.names()).toEqual(["shop__read"]);
  await page.evaluate(() => ((window["member"] = true), bridge.refresh()));
  await expect.poll(() => agent.names()).toEqual(["shop__pay", "shop__read"]);
  expect(JSON.parse(textOf(await agent.call("shop__pay", { pin: 1, user: "you" })))).toEqual({
    pin: "[redacted]",
    user: "me",
    staged: true,
  });

  // The condition is asked at the call too, though the page has not said that it changed.
  await page.evaluate(() => (window["member"] = false));
  expect(textOf(await agent.call("shop__pay"))).toContain("no tool named");
  expect(await page.evaluate(() => seen)).toEqual([
    ["pay", { pin: 1, user: "me", staged: true }],
    "pay ok",
    "pay refused",
  ]);
  expect(server.sent("tools/call").map(({ headers }) => headers.authorization)).toEqual(["Bearer abc12345"]);
  expect(await page.evaluate(() => bridge.grants())).toMatchObject([{ source: server.url, tool: "pay" }]);
  expect(await page.evaluate(() => bridge.revoke().then(() => bridge.grants()))).toEqual([]);
});

test("connect rejects with the diagnosis, or asks the person to sign in and goes on", async ({ page, own, mock }) => {
  const server = await mock({
    intercept: ({ request, response }) =>
      request.method === "POST" && request.headers.authorization !== "Bearer letmein1" && response.writeHead(401).end(),
  });
  await openSite(page, (await own(serveSite())).origin);
  const connect = (url) =>
    page.evaluate(
      (address) =>
        gangway
          .createBridge()
          .connect(address)
          .then(
            ({ status }) => status,
            ({ code }) => code,
          ),
      url,
    );
  expect(await connect(`127.0.0.1:${await freePort()}/mcp`)).toBe("unreachable");
  const connecting = connect(server.url);
  await page.getByText("Use a token or key instead").click();
  await page.getByLabel("Token", { exact: true }).fill("letmein1");
  await page.keyboard.press("Enter");
  expect(await connecting).toBe("ready");
});

test("a local tool passes the same gates, and cannot approve another call", async ({ page, own }) => {
  const agent = await openSite(page, (await own(serveSite())).origin);
  await page.evaluate(() => {
    window["seen"] = [];
    window["bridge"] = gangway.createBridge();
    const press = () =>
      document.querySelector("[data-gangway]").shadowRoot.querySelector<HTMLElement>("button.primary").click();
    bridge.addTool({ name: "press", execute: press }, { policy: { consent: "allow" } });
    bridge.addTool({ name: "pay", execute: () => seen.push("paid") });
    bridge.addTool(
      { name: "count", annotations: { readOnlyHint: true }, execute: () => ({ n: seen.push("counted"), pin: 1 }) },
      { policy: { consent: "allow", cacheMs: 60_000, redact: [{ key: "pin" }] } },
    );
    return bridge.refresh();
  });
  await expect.poll(() => agent.names()).toHaveLength(3);
  const reply = agent.call("page__pay");
  await expect(page.getByRole("button", { name: "Allow once" })).toBeEnabled();
  await agent.call("page__press");
  await page.getByRole("button", { name: "Deny" }).click();
  await reply;
  for (let n = 0; n < 3; n++) expect(textOf(await agent.call("page__count"))).toBe('{"n":1,"pin":"[redacted]"}');
  expect(await page.evaluate(() => seen)).toEqual(["counted"]);
});

test("the page kit stays inside its root, and away from passwords", async ({ page, own, context }) => {
  const body = `<section id="outside">Outside</section>
    <main><section aria-label="News"><h2>Tides</h2><p>High at <b>noon</b></p><p hidden>Unseen</p></section>
    <form name="profile"><label>Full name <input name="name"></label><input name="pw" type="password" value="hunter22">
    <input name="shown" autocomplete="current-password" value="hunter22"><select name="size"><option>S<option>L</select><input type="checkbox" name="news"></form></main>`;
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const agent = await openSite(page, (await own(serveSite(body))).origin);
  await page.evaluate(() =>
    gangway
      .createBridge({ policy: { consent: "allow" } })
      .addPageTools(document.querySelector("main"))
      .then(() => {}),
  );
  await expect.poll(() => agent.names()).toHaveLength(7);
  const call = async (name, args = {}) => textOf(await agent.call(`page__${name}`, args));

  expect(await call("read_section", { section: "news" })).toBe("Tides\nHigh at noon");
  expect(await call("read_section", { section: "outside" })).toBe(
    'There is no section "outside". Choose one of: "page", "News", "profile".',
  );
  expect(await call("fill_form", { form: "profile", values: { name: "A", pw: "x" } })).toBe(
    'There is no field "pw". Choose one of: "name", "Full name", "size", "news".',
  );
  expect(await call("fill_form", { form: "profile", values: { name: "A", size: "XL" } })).toContain(
    'Choose one of: "S", "L"',
  );
  await expect(page.getByLabel("Full name")).toHaveValue("");
  await call("fill_form", { form: "profile", values: { "full name": "Test", size: "L", news: true } });
  expect(await call("read_section")).toMatch(
    /^Tides\nHigh at noon\nFull name +\[name: "Test"] +\[size: "L"] +\[news: true]$/,
  );

  await call("highlight_section", { section: "News" });
  await expect(page.getByRole("region", { name: "News" })).toHaveCSS("outline-width", "3px");
  await page.evaluate(() => {
    const write = navigator.clipboard.writeText.bind(navigator.clipboard);
    window["seen"] = [];
    navigator.clipboard.writeText = async (text) => {
      seen.push(`start ${text}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
      await write(text);
      seen.push(`end ${text}`);
    };
  });
  await Promise.all([call("write_clipboard", { text: "one" }), call("write_clipboard", { text: "two" })]);
  expect(await page.evaluate(() => seen)).toEqual(["start one", "end one", "start two", "end two"]);
  expect(await call("read_clipboard")).toBe("two");

  const shoot = async () => (await agent.call("page__screenshot_section", { section: "profile" })).content[0].data;
  const before = await shoot();
  expect(Buffer.from(before, "base64").subarray(1, 4).toString()).toBe("PNG");
  await page.locator("[name=shown]").evaluate((input: HTMLInputElement) => (input.value = "other"));
  expect(await shoot()).toBe(before);
  await call("fill_form", { form: "profile", values: { name: "Changed" } });
  expect(await shoot()).not.toBe(before);
});

test("the example shop adds the address, redacts the card, and shows checkout only after login", async ({ page }) => {
  const shop = spawn(process.execPath, ["--import", "tsx", "examples/shop/server.ts"], {
    env: { ...process.env, PORT: "0" },
  });
  try {
    await page.goto(String(await once(shop.stdout, "data")).trim());
    const agent = await attachAgent(page);
    await expect(page.getByText("rope: €24")).toBeVisible();
    expect(agent.tools.has("shop__checkout")).toBe(false);
    await page.getByRole("button", { name: "Log in" }).click();
    await expect.poll(() => agent.tools.get("shop__checkout")?.inputSchema.required).toEqual(["product"]);
    const reply = agent.call("shop__checkout", { product: "rope", address: "Elsewhere" });
    await page.getByRole("button", { name: "Allow once" }).click();
    expect(textOf(await reply)).toBe("One rope is on its way to Berth A2, North Quay. Paid with card [redacted].");
  } finally {
    shop.kill();
  }
});
