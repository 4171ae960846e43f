import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { serveHarness } from "../support/harness.ts";

/** A `test` whose page has run `script`, which puts the part under test on `window`. */
export function testPart(script: string) {
  return base.extend<object, { harness: Awaited<ReturnType<typeof serveHarness>> }>({
    harness: [
      async ({}, use) => {
        const harness = await serveHarness(script);
        await use(harness);
        await harness.close();
      },
      { scope: "worker" },
    ],
    page: async ({ page, harness }, use) => {
      const errors: Error[] = [];
      page.on("pageerror", (error) => errors.push(error));
      await page.goto(harness.url);
      await use(page);
      expect(errors).toEqual([]);
    },
  });
}

export async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  }
}
