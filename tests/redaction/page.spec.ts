import { textOf } from "../support/agent.ts";
import { expect, expectAccessible, test } from "../support/app.ts";
import { readTool, text } from "../support/mock-server.ts";

const tools = [readTool("get", { run: () => text("pin: 1234\nDB_PASSWORD=hunter2") })];

for (const way of ["another tab", "another server", "Escape", "a reload"])
  test(`a typed rule holds after ${way}`, async ({ app, mock, page }) => {
    await app.connect((await mock({ tools })).url);
    if (way === "Escape") {
      await app.choose("get");
      await app.button("Policy").click();
    } else await app.tab("Server");
    await page.getByRole("textbox", { name: "What to redact" }).fill("pin");
    if (way === "another tab") await app.tab("Activity");
    if (way === "another server") await app.connect((await mock({ name: "other" })).url);
    if (way === "Escape") await page.keyboard.press("Escape");
    if (way === "a reload") await page.reload();
    await expect.poll(() => page.evaluate(() => localStorage["gangway:policies"])).toContain("pin");
    if (way !== "a reload") expect(textOf(await app.callAnd("Allow once", "mock__get"))).toContain("pin: [redacted]");
  });

test("what cannot be saved keeps the dialog open, and is reported on leaving", async ({ app, mock, page }) => {
  await app.connect((await mock({ tools })).url);
  await app.choose("get");
  await app.button("Policy").click();
  await page.getByRole("spinbutton", { name: "Calls a second" }).fill("0");
  await app.button("Done").click();
  await expect(app.dialog.getByRole("alert")).toContainText("set Consent to Block");
  await page.getByRole("spinbutton", { name: "Calls a second" }).fill("2");
  await app.button("Done").click();
  await expect(app.dialog).toHaveCount(0);

  await app.tab("Server");
  await page.getByRole("textbox", { name: "What to redact" }).fill("bob@example.com");
  await app.tab("Tools");
  await expect(page.getByText(/^Not added to Redaction.*use a pattern/)).toBeVisible();
});

test("one click hides common secrets, and the result says so", async ({ app, mock, page }) => {
  await app.connect((await mock({ tools })).url);
  await app.tab("Server");
  await app.button("Hide common secrets").click();
  await expect(app.button("Hide common secrets")).toHaveCount(0);
  await expectAccessible(page);
  expect(textOf(await app.callAnd("Allow once", "mock__get"))).toBe("pin: 1234\nDB_PASSWORD=[redacted]");
  await app.tab("Tools");
  await app.choose("get");
  await app.button("Run").click();
  await expect(app.result.getByText("redacted", { exact: true })).toBeVisible();
});

test("one click hides email addresses in rows without a heading", async ({ app, mock }) => {
  const methods = {
    "tools/call": () => ({ content: [{ type: "text", text: "7,Zoë,zoë+a@mail.example,vite@7.1.2" }] }),
  };
  await app.connect((await mock({ tools, methods })).url);
  await app.tab("Server");
  await app.button("Hide email addresses").click();
  expect(textOf(await app.callAnd("Allow once", "mock__get"))).toBe("7,Zoë,[redacted],vite@7.1.2");
});

test("a stored rule that would now be refused says why", async ({ app, mock, page }) => {
  const { url } = await mock({ tools });
  const policies = { version: 1, value: { [url]: { redact: [{ key: "pin, puk" }, { path: "a[-1]" }] } } };
  await page.evaluate((json) => localStorage.setItem("gangway:policies", json), JSON.stringify(policies));
  await page.reload();
  await app.connect(url);
  await app.tab("Server");
  await expect(page.getByText(/may not hide what you meant.*not a path/)).toBeVisible();
  expect(textOf(await app.callAnd("Allow once", "mock__get"))).toContain("pin: [redacted]");
});
