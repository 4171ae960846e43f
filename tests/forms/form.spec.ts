import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import fc from "fast-check";
import { parseJson, stringifyJson } from "../../src/base/json.ts";
import { expectAccessible } from "../support/app.ts";
import { testPart } from "../results/part.ts";
import { EVERY_KIND } from "./samples.ts";

const test = testPart(`
  import { parseJson, stringifyJson } from "./src/base/json.ts";
  import { compileSchema } from "./src/schema/check.ts";
  import { askElicitation } from "./src/ui/form/elicitation-dialog.ts";
  import { schemaForm } from "./src/ui/form/form.ts";
  const validate = async (schema, value) => compileSchema(schema)(value);
  const place = document.querySelector("main").appendChild(document.createElement("div"));
  window.show = (schema) => place.replaceChildren((window.form = schemaForm({ schema, validate })).element);
  window.read = () => stringifyJson(form.value.value);
  window.write = (json) => void (form.value.value = parseJson(json));
  window.ask = (request) => {
    const parent = place.shadowRoot ?? place.attachShadow({ mode: "open" });
    parent.replaceChildren(document.querySelector("link").cloneNode());
    window.answer = askElicitation({ serverName: "shop", request, validate, parent });
  };
`);

const show = (page: Page, schema: object = EVERY_KIND) => page.evaluate((given) => window.show(given), schema);
const value = async (page: Page) => parseJson(await page.evaluate(() => window.read()));
const check = (page: Page) => page.evaluate(() => window.form.check());
const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });
const click = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

async function choose(page: Page, name: string, action: string) {
  await click(page, `Options for ${name}`);
  await click(page, action);
}

test("every kind of field gives its own type, and untouched ones give nothing", async ({ page }) => {
  await show(page);
  expect(await value(page)).toEqual({});
  await field(page, "name").fill("two\nlines");
  await field(page, "id").pressSequentially("9007199254740993");
  await field(page, "level").selectOption({ label: '"1"' });
  await field(page, "loud").selectOption("false");
  await click(page, "Add item");
  await page.keyboard.type("x");
  await field(page, "tue").check();
  await click(page, "Add entry");
  await page.keyboard.type("10");
  await field(page, "10").fill("3");
  await field(page, "label").fill("kept");
  await field(page, "Kind of figure").selectOption({ label: 'kind: "square"' });
  await field(page, "side").pressSequentially("1.05");
  await page.getByText("2 fields").click();
  await field(page, "leaf").nth(1).fill("deep");
  await field(page, "extra").pressSequentially('{"a":[1,]}');
  expect(await value(page)).toEqual({
    name: "two\nlines",
    id: 9007199254740993n,
    level: "1",
    loud: false,
    tags: ["x"],
    days: ["tue"],
    limits: { 10: 3 },
    figure: { kind: "square", side: 1.05, label: "kept" },
    tree: { next: { leaf: "deep" } },
    extra: { a: [1] },
  });
  expect(await check(page)).toBe("ok");
  await expectAccessible(page);

  await field(page, "leaf").nth(1).clear();
  await field(page, "tue").uncheck();
  await click(page, "Remove tags[0]");
  await click(page, "Remove 10");
  expect(Object.keys(await value(page))).toEqual(["name", "id", "level", "loud", "figure", "extra"]);
});

test("unset, null and empty are distinct", async ({ page }) => {
  await show(page);
  await choose(page, "note", "Set to null");
  await choose(page, "name", "Set to empty");
  await choose(page, "tags", "Set to empty");
  await choose(page, "tree", "Set to empty");
  expect(await value(page)).toEqual({ note: null, name: "", tags: [], tree: {} });
  await expect(field(page, "note")).toHaveAttribute("placeholder", "null");
  for (const name of ["note", "name", "tags", "tree"]) await choose(page, name, "Unset");
  expect(await value(page)).toEqual({});
});

test("adding a row keeps what is half typed in the others", async ({ page }) => {
  await show(page, { properties: { rows: { type: "array" } } });
  await click(page, "Add item");
  await field(page, "rows[0]").fill('{"half');
  await click(page, "Add item");
  await expect(field(page, "rows[0]")).toHaveValue('{"half');
});

test("errors show at their field, and only for the variant that is picked", async ({ page }) => {
  await show(page);
  await field(page, "id").fill("1,5");
  await expect(page.locator(".field-error:visible")).toHaveText(["id must be integer"]);
  await field(page, "Kind of figure").selectOption({ index: 1 });
  expect(await check(page)).toBe("invalid");
  await expect(page.locator(".field-error:visible")).toHaveText([
    "name is required",
    "id must be integer",
    "side is required",
  ]);
  await expect(field(page, "name")).toBeFocused();
  await expect(field(page, "id")).toHaveAccessibleDescription("id must be integer");
  await expectAccessible(page);
});

test("the JSON view keeps in step, hides secrets, and never drops text that does not parse", async ({ page }) => {
  await show(page);
  await expect(field(page, "password")).toHaveAttribute("type", "password");
  await field(page, "password").fill("hunter2");
  await click(page, "JSON");
  const editor = field(page, "Whole value as JSON");
  const masked = await editor.inputValue();
  expect(masked).not.toContain("hunter2");
  await editor.fill(masked.replace("{", '{ "name": '));
  await click(page, "Form");
  await expect(page.getByText("Not JSON at line 2")).toBeVisible();
  expect(await check(page)).toBe("unparsed");
  await editor.fill(masked.replace("{", '{ "name": 5, "figure": { "kind": "square" }, "stray": [],'));
  await click(page, "Form");
  await expect(field(page, "name")).toHaveValue("5");
  await expect(field(page, "stray")).toHaveValue("[]");
  await expect(field(page, "side")).toBeVisible();
  expect(await value(page)).toEqual({ name: 5, figure: { kind: "square" }, stray: [], password: "hunter2" });
});

test("any value can be loaded, and looking at it changes nothing", async ({ page }) => {
  const keys = fc.constantFrom(...Object.keys(EVERY_KIND.properties), "__proto__");
  const texts = fc
    .sample(fc.dictionary(keys, fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.bigInt())), { seed: 1, numRuns: 80 })
    .map((each) => stringifyJson(each));
  await show(page);
  const readBack = await page.evaluate(
    (all) =>
      all.map((text) => {
        window.write(text);
        for (const name of ["JSON", "Form"])
          [...document.querySelectorAll(".segmented button")].find((button) => button.textContent === name).click();
        for (const editor of document.querySelectorAll(".json-editor")) editor.dispatchEvent(new Event("input"));
        return window.read();
      }),
    texts,
  );
  expect(readBack).toEqual(texts);
});

test("every tool gets a form with a labelled field for each required property", async ({ page }) => {
  const folder = process.env.GANGWAY_CATALOGS;
  const files = folder ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  const tools = files.flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).tools);
  const rootUnion = { anyOf: [{ properties: { a: { type: "string" } }, required: ["a"] }, { properties: { b: {} } }] };
  const unlabelled = await page.evaluate(
    (json) =>
      JSON.parse(json).flatMap((schema) => {
        window.show(schema);
        const labels = [...document.querySelectorAll("label > .mono")].map((label) => label.textContent);
        return ((schema.anyOf?.[0] ?? schema).required ?? []).filter((name) => !labels.includes(name));
      }),
    JSON.stringify([EVERY_KIND, rootUnion, {}, ...tools.map((tool) => tool.inputSchema)]),
  );
  expect(unlabelled).toEqual([]);
});

const ask = (page: Page, request: object) =>
  page.evaluate((given) => window.ask({ message: "Well?", ...given }), request);
const answer = (page: Page) => page.evaluate(() => window.answer);

test("an elicitation form sends its defaults, and tells decline from cancel", async ({ page }) => {
  const properties = {
    who: { type: "string" },
    age: { type: "integer", default: 30 },
    ok: { type: "boolean", default: false },
  };
  const request = { mode: "form", requestedSchema: { type: "object", properties, required: ["who"] } };
  await ask(page, request);
  await click(page.getByRole("dialog", { name: "shop asks you" }), "Accept");
  await expect(page.getByText("who is required")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.type("Ada\n");
  expect(await answer(page)).toEqual({ action: "accept", content: { who: "Ada", age: 30, ok: false } });
  await ask(page, request);
  await click(page, "Decline");
  expect(await answer(page)).toEqual({ action: "decline" });
  await ask(page, request);
  await page.keyboard.press("Escape");
  expect(await answer(page)).toEqual({ action: "cancel" });
});

test("an elicitation's URL shows in full, and opens only on a click and with no opener", async ({
  page,
  harness,
  context,
}) => {
  const url = `${harness.url}?state=1`;
  await ask(page, { mode: "url", url });
  await expect(page.getByText(url)).toBeVisible();
  await expectAccessible(page);
  expect(context.pages()).toHaveLength(1);
  const [opened] = await Promise.all([context.waitForEvent("page"), click(page, "Open the page")]);
  await opened.waitForURL(url);
  expect(await opened.evaluate(() => window.opener)).toBeNull();
  expect(await answer(page)).toEqual({ action: "accept" });
  await ask(page, { mode: "url", url: "javascript:void(0)" });
  await expect(page.getByRole("button")).toHaveText(["Cancel", "Decline"]);
});
