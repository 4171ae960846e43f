import type { Page } from "@playwright/test";
import { expect } from "../support/app.ts";
import { tool } from "../support/mock-server.ts";
import { everythingStored } from "../support/stores.ts";

/** The control whose label starts with a property's name. */
export const field = (page: Page, name: string) =>
  page.getByLabel(new RegExp(`^${name}( |$)`)).filter({ visible: true });

export const formTool = (name: string, properties: object, extra = {}, required: string[] = []) =>
  tool(name, { inputSchema: { type: "object", properties, required }, ...extra });

export const STRING = { type: "string" };

/** Fills in the chosen tool's text fields and runs it. */
export async function run(app, values: Record<string, string> = {}) {
  for (const [name, value] of Object.entries(values)) await field(app.page, name).fill(value);
  await app.button("Run").click();
}

export const historyRows = (page: Page) => page.getByRole("listitem").filter({ has: page.getByRole("checkbox") });

export async function saveAs(app, name: string) {
  await app.result.getByRole("button", { name: "Save" }).click();
  await app.page.keyboard.type(`${name}\n`);
  await expect(app.page.getByRole("listitem").getByText(name, { exact: true })).toBeVisible();
}

/** Everything in the bench's database, as text. */
export const storedWork = async (page: Page) => (await everythingStored(page))["gangway-work"];
