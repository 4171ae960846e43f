import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { VERSION } from "../../src/base/version.ts";

test("the version that the code reports is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
});
