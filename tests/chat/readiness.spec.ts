import { expect, expectAccessible, test } from "../support/app.ts";
import { openChat } from "./chat-page.ts";
import { scriptedModel } from "./scripted-model.ts";

async function start({ page }, availability?: string) {
  await scriptedModel(page, { availability });
  const chat = await openChat(page);
  await chat.message.fill("hello");
  return { ...chat, send: chat.button("Send"), status: page.locator(".chat-readiness") };
}

test("missing: says which browser has one, and offers an endpoint", async ({ app, page }) => {
  const { status, send, button } = await start(app);
  await expect(status).toContainText(/no built-in model.*Chrome 148/);
  await expect(button("Use an endpoint…")).toBeVisible();
  await expect(send).toBeDisabled();
  await expectAccessible(page);
});

test("unavailable: says what it needs, and can look again", async ({ app, page }) => {
  const { status, send, button } = await start(app, "unavailable");
  await expect(status).toContainText(/unavailable.*22 GB/);
  await page.evaluate("standIn.availability = 'available'");
  await button("Check again").click();
  await expect(send).toBeEnabled();
});

test("downloadable: waits for a click, shows progress, and unlocks by itself", async ({ app, page }) => {
  const { status, send, button } = await start(app, "downloadable");
  await expect(status).toContainText("needs a download");
  expect(await page.evaluate("standIn.creates")).toBe(0);
  await button("Download model").click();
  await page.evaluate("standIn.progress(0)");
  await expect(page.locator("progress:indeterminate")).toBeVisible();
  await page.evaluate("standIn.progress(0.5)");
  await expect(page.getByRole("progressbar", { name: "Download" })).toHaveJSProperty("value", 50);
  await expect(send).toBeDisabled();
  await expectAccessible(page);
  await page.evaluate("standIn.finish()");
  await expect(send).toBeEnabled();
  await expect(status).toHaveCount(0);
});

test("downloading from elsewhere: unlocks without a click", async ({ app, page }) => {
  const { status, send } = await start(app, "downloading");
  await expect(status).toContainText("Downloading");
  await page.evaluate("standIn.needsGesture = true; standIn.fail(new DOMException('', 'NotAllowedError'))");
  await page.evaluate("standIn.availability = 'available'");
  await expect(send).toBeEnabled();
});

test("failed: gives the cause, whether in the download or after it, and can try again", async ({ app, page }) => {
  const { status, send, button } = await start(app, "downloadable");
  await button("Download model").click();
  await page.evaluate("standIn.fail(new DOMException('The network went away.', 'NetworkError'))");
  await expect(status).toContainText(/failed to start.*The network went away/);
  await page.evaluate("standIn.availability = 'available'; standIn.failure = 'Out of memory.'");
  await button("Try again").click();
  await expect(status).toContainText("Out of memory.");
  await page.evaluate("standIn.failure = ''");
  await button("Try again").click();
  await expect(send).toBeEnabled();
});
