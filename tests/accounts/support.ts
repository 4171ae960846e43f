import type { Page } from "@playwright/test";
import { launch, type LaunchOptions } from "../../src/cli/launcher/launch.ts";
import { expect, test as base } from "../support/app.ts";

export const test = base.extend<{ relaunch: (options?: Partial<LaunchOptions>) => Promise<string> }>({
  /** Starts the launcher, each time on the same port, and gives its link. */
  relaunch: async ({ page }, use) => {
    let running;
    await use(async (options) => {
      await page.goto("about:blank");
      await running?.close();
      const port = running ? Number(new URL(running.url).port) : 0;
      running = await launch({ port, folder: "dist/web", ...options });
      return running.url;
    });
    await running?.close();
  },
});

export const save = (page: Page, key: string, value: unknown) =>
  page.evaluate(([name, text]) => localStorage.setItem(name, text), [key, JSON.stringify({ version: 1, value })]);

export const saved = (page: Page, key: string) =>
  page.evaluate((name) => JSON.parse(localStorage.getItem(name)).value, key);

export const jwt = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.signature`;

export async function enterToken(app, token: string) {
  await app.tab("Server");
  const field = app.page.getByLabel("Token", { exact: true });
  await app.page.getByText("Token, API key or password").waitFor();
  if (!(await field.isVisible())) await app.page.getByText("Token, API key or password").click();
  await field.fill(token);
  await app.button("Save credentials").click();
}

export async function importList(app, mcpServers: object) {
  await app.button("Import a server list").click();
  await app.page.getByLabel("Server list", { exact: true }).fill(JSON.stringify({ mcpServers }));
  await app.button("Import").click();
  await expect(app.dialog).toHaveCount(0);
}

export { expect };
