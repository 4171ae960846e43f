import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { stringifyJson } from "../../src/base/json.ts";
import { listen } from "../support/http.ts";
import { expectAccessible } from "../support/app.ts";
import { testPart } from "./part.ts";

const test = testPart(`
  import { parseJson } from "./src/base/json.ts";
  import { diffView } from "./src/ui/result/diff-view.ts";
  import { renderMarkdown } from "./src/ui/result/markdown.ts";
  import { resultView } from "./src/ui/result/result-view.ts";
  const views = { diffView, renderMarkdown, resultView };
  const place = document.querySelector("main").appendChild(document.createElement("div"));
  window.show = (name, json) => place.replaceChildren(views[name](...parseJson(json)));
`);

const show = (page: Page, view: string, ...args: unknown[]) =>
  page.evaluate(([name, json]) => window.show(name, json), [view, stringifyJson(args)]);
const showBlocks = (page: Page, ...content: unknown[]) => show(page, "resultView", { content });
const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function downloaded(page: Page) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Download")]);
  return readFile(await download.path());
}

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("markdown loads nothing, keeps HTML as text, and links only to what may be opened", async ({ page }) => {
  const asked = [];
  const other = await listen((request, response) => response.end(String(asked.push(request.url))));
  const text = `# Title\n\nList<string> ![leak](${other.origin}/a) <img src="${other.origin}/b">
    \n<style>@import "${other.origin}/c";</style>\n\n[one](javascript:void(0)) [two](/here) [three](data:text/html,x)
    \n- [x] done\n\n| a |\n|---|\n| **b** |`;
  await show(page, "renderMarkdown", text);
  await expect(page.locator(".markdown")).toContainText('List<string> Image: leak <img src="');
  await expect(page.locator(".markdown")).toContainText("one two three");
  await expect(page.locator(".markdown :is(img, style, input)")).toHaveCount(0);
  await expect(page.locator("td strong")).toHaveText("b");
  const links = await page.getByRole("link").evaluateAll((all) => all.map((link) => `${link.origin} ${link.rel}`));
  expect(new Set(links)).toEqual(new Set([`${other.origin} noopener noreferrer`]));
  await expectAccessible(page);
  expect(asked).toEqual([]);
  await other.close();
});

test("markdown that would take minutes to parse shows as it is", async ({ page }) => {
  await show(page, "renderMarkdown", "*a _b [".repeat(14_000));
  await expect(page.locator(".markdown.plain")).toBeVisible();
});

for (const [name, filler] of [
  ["in lines", "a line of text\n"],
  ["with no line break", "abcdefghi😀"],
  ["of line breaks", "\n"],
]) {
  test(`5 MB of text ${name} can be searched to its end and downloaded`, async ({ page }) => {
    const text = `${filler.repeat(5e6 / filler.length)}The (End)`;
    await showBlocks(page, { type: "text", text });
    await page.getByRole("searchbox").fill("the (end)");
    await expect(page.locator("mark")).toBeInViewport();
    await expect(page.getByRole("status")).toHaveText("1 of 1");
    expect((await downloaded(page)).equals(Buffer.from(text))).toBe(true);
  });
}

test("a large JSON value can be folded open, searched, and sorted as a table", async ({ page }) => {
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, name: `row ${id}`, big: 9007199254740993n }));
  await show(page, "resultView", { content: [], structuredContent: { rows } });
  await page.getByText("20000 … 29999").click();
  await page.getByText("29000 … 29999").click();
  await page.getByText("29900 … 29999").click();
  await expect(page.getByText('name: "row 29999", big: 9007199254740993')).toBeVisible();
  await page.getByRole("searchbox").fill("ROW 29998");
  await expect(page.getByText('rows[29998].name: "row 29998"')).toBeVisible();
  await click(page, "Table");
  await click(page, "id");
  await click(page, "id");
  await expect(page.getByRole("row").nth(1)).toHaveText("29999row 299999007199254740993");
  await page.getByRole("searchbox").fill("row 1234");
  await expect(page.getByRole("status")).toHaveText("11 rows in rows");
});

test("every kind of block shows, and so does every malformed one", async ({ page }) => {
  await showBlocks(
    page,
    { type: "text", text: '{"id":12345678901234567890,"list":[{"a":1}]}' },
    { type: "image", mimeType: "image/png", data: PIXEL },
    {
      type: "resource",
      resource: { uri: "a://b", mimeType: "text/plain", blob: Buffer.from("héllo").toString("base64") },
    },
    { type: "resource_link", uri: "javascript:void(0)", name: "A link" },
    { type: "image", mimeType: "image/png", data: "not base64!" },
    { type: "audio", mimeType: "audio/wav", data: PIXEL },
    { type: "text", text: 5 },
    { type: "hologram" },
    { type: "resource" },
    null,
  );
  const expected = ["12345678901234567890", "1 × 1", "héllo", "A link", "not plain base64", "cannot read this audio"];
  for (const text of [...expected, "not a string", '"hologram"', "neither text nor", "not an object"]) {
    await expect(page.getByRole("main")).toContainText(text);
  }
  await expect(page.getByRole("link")).toHaveCount(0);
  await expectAccessible(page);
  for (const result of [null, "text", { content: "text" }, { content: null }]) {
    await show(page, "resultView", result);
    await expect(page.getByText("should be an")).toBeVisible();
  }
});

test("sound plays, a text is copied as it came, and the raw view holds everything", async ({ page, context }) => {
  const header = "524946466400000057415645666d74201000000001000100401f0000401f0000010008006461746140000000";
  const data = Buffer.from(header + "80".repeat(64), "hex").toString("base64");
  const text = '{ "a":1.0 }';
  await show(page, "resultView", {
    content: [
      { type: "audio", mimeType: "audio/wav", data },
      { type: "text", text },
    ],
    _meta: { trace: "t-1" },
  });
  await expect(page.locator("audio")).toHaveJSProperty("duration", 0.008);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await click(page, "Copy");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  await click(page, "Raw");
  await expect(page.getByText('"trace": "t-1"')).toBeVisible();
});

test("SVG and HTML never get a URL of this origin under their own type", async ({ page }) => {
  const data = btoa('<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>');
  await showBlocks(page, { type: "image", mimeType: "Image/SVG+xml; charset=utf-8", data });
  await expect(page.getByRole("img")).toHaveAttribute("src", /^data:/);
  await expect(page.getByRole("img")).toHaveJSProperty("naturalWidth", 7);
  for (const mimeType of ["text/html", "image/png, text/html", "image/x+xml"]) {
    await showBlocks(page, { type: "image", mimeType, data: PIXEL });
    const type = await page.getByRole("img").evaluate(async (img) => (await (await fetch(img.src)).blob()).type);
    expect(type).toBe("application/octet-stream");
  }
  expect((await downloaded(page)).toString("base64")).toBe(PIXEL);
});

test("a diff shows the changed lines, also inside text, and ignores key order", async ({ page }) => {
  const before = { a: 1, text: JSON.stringify({ deep: [1, 2] }), log: "one\ntwo" };
  await show(page, "diffView", before, { log: "one\n2", text: JSON.stringify({ deep: [1, 3] }), a: 1 });
  await expect(page.locator("del")).toHaveText(["two", "2"]);
  await expect(page.locator("ins")).toHaveText(["2", "3"]);
  await expectAccessible(page);
  await show(page, "diffView", { a: 1, b: 2 }, { b: 2, a: 1 });
  await expect(page.getByText("No differences.")).toBeVisible();
  const many = (prefix: string) => Array.from({ length: 50_000 }, (_, index) => prefix + index);
  await show(page, "diffView", many("a"), many("b"));
  await expect(page.getByText("50,000 lines added")).toBeVisible();
});
