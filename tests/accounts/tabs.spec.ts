import { openApp } from "../support/app.ts";
import { enterToken, expect, importList, test } from "./support.ts";

const tokenField = (app) => app.page.getByLabel("Token", { exact: true });

async function tokenSentBy(app, server) {
  const before = server.calls().length;
  await app.tab("Tools");
  await app.choose("read");
  await app.button("Run").click();
  await expect.poll(() => server.calls()).toHaveLength(before + 1);
  return server.sent("tools/call").at(-1).headers.authorization;
}

test("a typed token stays with its tab, and Sign out ends every tab's", async ({ page, mock, relaunch }) => {
  const server = await mock();
  const link = await relaunch({
    remote: [{ name: "crm", url: server.url, headers: { Authorization: "Bearer alice" } }],
  });
  const first = await openApp(page, link);
  await first.tab("Server");
  const second = await openApp(await page.context().newPage(), link);
  await enterToken(second, "bob");
  expect(await tokenSentBy(first, server)).toBe("Bearer alice");

  // The file's token, which a new tab starts with, does not undo what the person saved.
  const third = await openApp(await page.context().newPage(), link);
  await third.tab("Server");
  await expect(third.button("Sign out")).toBeVisible();
  await expect(tokenField(second)).toHaveValue("bob");
  await third.page.goto("about:blank");

  await first.tab("Server");
  await second.button("Sign out").click();
  await expect(second.dialog).toContainText("Activity keeps its own record");
  await second.dialog.getByRole("button", { name: "Sign out" }).click();
  await expect(first.button("Sign out")).toHaveCount(0);
  await page.reload();
  expect(await tokenSentBy(first, server)).toBeUndefined();
  await third.page.goto(link);
  expect(await tokenSentBy(third, server)).toBeUndefined();
});

test("a list's bearer token shows as the token, and a typed one replaces any header", async ({ app, page, mock }) => {
  const server = await mock();
  const names = page.getByLabel("Extra header name");
  await importList(app, { mock: { url: server.url, headers: { Authorization: "Bearer alice", "X-Team": "blue" } } });
  await app.tab("Server");
  await expect(tokenField(app)).toHaveValue("alice");
  await expect(names).toHaveValue("x-team");
  await app.button("Add a header").click();
  await names.last().fill("Authorization");
  await page.getByLabel("Extra header value").last().fill("Token carol");
  await enterToken(app, "bob");
  await expect(names).toHaveValue("x-team");
  expect(await tokenSentBy(app, server)).toBe("Bearer bob");
});
