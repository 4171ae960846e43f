// Chromium is told to treat the app's loopback port as a public address, so its real rules apply.
import { chromium } from "@playwright/test";
import { expect, openApp, test } from "../support/app.ts";
import { launchOptions } from "../support/browser.ts";
import { serveFolder } from "../support/http.ts";
import { mockServer } from "../support/mock-server.ts";

test("a denied local network permission is named, and granting it connects", async () => {
  const [site, server] = await Promise.all([serveFolder("dist/web"), mockServer()]);
  const browser = await chromium.launch(
    launchOptions(["WebMCP"], [`--ip-address-space-overrides=127.0.0.1:${site.port}=public`]),
  );
  try {
    const page = await browser.newPage();
    await page.context().grantPermissions([]);
    const app = await openApp(page, site.url);
    await app.submit(server.url);
    await expect(page.getByRole("heading", { name: "No local network permission" })).toBeVisible();
    expect(server.received).toEqual([]);
    await page.context().grantPermissions(["local-network-access"]);
    await app.button("Try again").click();
    await app.sees("mock__read");
  } finally {
    await Promise.all([browser.close(), site.close(), server.close()]);
  }
});
