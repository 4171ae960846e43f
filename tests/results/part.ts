import { test as base, expect } from "@playwright/test";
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
