// The reference server, which speaks the session era.
import { textOf } from "../support/agent.ts";
import { expect, expectAccessible, test as base } from "../support/app.ts";
import { everythingServer } from "../support/real-servers.ts";
import { field, run } from "./helpers.ts";

const test = base.extend({
  app: async ({ app, own }, use) => {
    await app.connect((await own(everythingServer("streamableHttp"))).url);
    await use(app);
  },
});

test("every tool of server-everything works from its form", async ({ app, page, site }) => {
  const pick = (name: string, value: string) => field(page, name).selectOption(value);
  const accept = async (name: string, value: string) => {
    await app.dialog.getByLabel(new RegExp(`^${name}`)).fill(value);
    await expectAccessible(page);
    await app.button("Accept").click();
  };
  const steps = {
    echo: [() => run(app, { message: "hi" }), "Echo: hi"],
    "get-annotated-message": [() => pick("messageType", "success").then(() => run(app)), "completed successfully"],
    "get-env": [() => run(app), "PORT"],
    "get-resource-links": [() => run(app, { count: "2" }), "demo://resource/dynamic/text/2"],
    "get-resource-reference": [() => run(app), "This is a plaintext resource"],
    "get-structured-content": [() => pick("location", "Chicago").then(() => run(app)), "matches outputSchema"],
    "get-sum": [() => run(app, { a: "1.5", b: "2" }), "is 3.5"],
    "get-tiny-image": [() => run(app), "20 × 20"],
    // Left to its default, this tool would fetch a public URL.
    "gzip-file-as-resource": [() => run(app, { data: "data:text/plain,hello" }), "README.md.gz"],
    "toggle-simulated-logging": [() => run(app), "Started simulated"],
    "toggle-subscriber-updates": [() => run(app), "Started simulated"],
    "trigger-long-running-operation": [() => run(app, { duration: "0.2", steps: "2" }), "operation completed"],
    "trigger-elicitation-request": [() => run(app).then(() => accept("name", "Ada")), "Favorite Integer: 42"],
    "trigger-url-elicitation": [
      () => run(app, { url: site.url }).then(() => app.button("Open the page").click()),
      "User completed",
    ],
    "simulate-research-query": [
      async () => {
        await pick("ambiguous", "true");
        await run(app, { topic: "python" });
        await app.dialog.getByRole("combobox").selectOption("snake");
        await app.button("Accept").click();
      },
      "python (snake)",
    ],
  } as const;
  await app.sees("everything__simulate-research-query");
  const offered = await page.getByRole("listbox", { name: "tools" }).locator(".mono").allTextContents();
  expect(offered.toSorted()).toEqual(Object.keys(steps).toSorted());
  for (const [name, [act, expected]] of Object.entries(steps)) {
    await app.choose(name);
    await act();
    await expect(app.result, name).toContainText(expected);
    await page.bringToFront();
  }
  await app.choose("gzip-file-as-resource");
  await app.button("Read").click();
  await expect(app.dialog).toContainText("application/gzip");
  await expectAccessible(page);
});

test("an agent's call can elicit, and can be a task", async ({ app }) => {
  const declined = app.callAnd("Allow once", "everything__trigger-elicitation-request");
  await app.button("Decline").click();
  expect(textOf(await declined)).toContain("declined");
  expect(textOf(await app.callAnd("Allow once", "everything__simulate-research-query", { topic: "tides" }))).toContain(
    "Research Report: tides",
  );
});

test("a prompt's arguments complete, given one another", async ({ app, page }) => {
  await app.tab("Prompts");
  await app.choose("completable-prompt");
  await field(page, "department").fill("S");
  await expect(page.getByRole("group", { name: "Suggestions for department" }).getByRole("button")).toHaveText([
    "Sales",
    "Support",
  ]);
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await expect(app.button("Support")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(field(page, "department")).toBeFocused();
  await app.button("Sales").click();
  await field(page, "name").focus();
  await app.button("Eve").click();
  await run(app);
  await expect(app.result).toContainText("promote Eve to the head of the Sales team");
  await expectAccessible(page);
});

test("resources and templates are read, and a subscription follows changes", async ({ app, page }) => {
  await app.tab("Resources");
  await app.choose("architecture.md");
  await expect(app.result.locator(".markdown")).toContainText("Architecture");
  await expectAccessible(page);
  await app.choose("Dynamic Blob Resource");
  await field(page, "resourceId").fill("nope");
  await app.button("Read").click();
  await expect(app.result).toContainText("Unknown resource");
  await field(page, "resourceId").fill("7");
  await app.button("Read").click();
  await expect(app.result).toContainText("Resource 7: This is a base64 blob");
  await page.getByLabel("Subscribe to updates").check();
  await app.callAnd("Allow once", "everything__toggle-subscriber-updates");
  await expect(page.getByText(/[1-9] updates? so far/)).toBeVisible();
  await expectAccessible(page);
});
