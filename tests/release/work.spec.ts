import { field, historyRows } from "../bench/helpers.ts";
import { expect, serverLink, test } from "./profile.ts";
import { BIG_INTEGER, PASSWORD } from "./servers.ts";

/** Runs the open dialog's two saved calls, of which one needs its secret again. */
async function expectSuitePasses(app, server, alias: string) {
  await expect(app.dialog.getByRole("listitem")).toContainText([`Note on ${alias}`, `Big transfer on ${alias}`]);
  await app.dialog.getByLabel("password").fill(PASSWORD);
  await app.button("Test all").click();
  await expect(app.dialog).toContainText("2 same");
  const [note, transfer] = server.sent("tools/call");
  expect(note.params.arguments).toEqual({ words: `second on ${alias}` });
  expect(transfer.params.arguments.password).toBe(PASSWORD);
  expect(transfer.body).toContain(`"account":${BIG_INTEGER}`);
}

for (const [alias, address] of [
  ["plain", "a plain URL"],
  ["query", "a key in its query"],
  ["path", "a key in its path"],
] as const) {
  test.describe(`version 1's work on a server with ${address}`, () => {
    test("drafts and history show and run, on the first visit and the next", async ({ reopen, servers, page }) => {
      const app = await reopen();
      await app.show(alias);
      await app.choose("transfer");
      await expect(field(page, "account")).toHaveValue(BIG_INTEGER);
      await expect(field(page, "password")).toHaveValue("");
      await expect(historyRows(page)).toContainText([BIG_INTEGER]);

      await app.choose("note");
      await expect(field(page, "words")).toHaveValue(`draft on ${alias}`);
      await expect(historyRows(page)).toHaveText([new RegExp(`second on ${alias}`), new RegExp(`first on ${alias}`)]);
      await historyRows(page).getByText(`first on ${alias}`).click();
      await expect(app.result).toContainText(`Noted first on ${alias}`);
      await expect(serverLink(app, alias)).toContainText("Connected");
      await historyRows(page).last().getByRole("button", { name: "Repeat" }).click();
      await expect(historyRows(page)).toHaveCount(3);
      expect(servers[alias].calls()).toEqual([{ name: "note", arguments: { words: `first on ${alias}` } }]);

      await page.reload();
      await expect(field(page, "words")).toHaveValue(`draft on ${alias}`);
      await expect(historyRows(page)).toHaveText([/first on/, /second on/, /first on/]);
      await expect(page.getByRole("listitem").getByText(`Note on ${alias}`)).toHaveCount(1);
    });

    test("saved calls run, and export as they did", async ({ reopen, servers, fixture }) => {
      const app = await reopen();
      await app.show(alias);
      await expect(serverLink(app, alias)).toContainText("Connected");
      await app.button("Saved calls").click();
      await expectSuitePasses(app, servers[alias], alias);
      const exported = await app.download("Export");
      expect(JSON.parse(exported).calls).toMatchObject(JSON.parse(fixture(`${alias}-calls.json`)).calls);
      expect(exported).toContain(BIG_INTEGER);
    });

    test("the exported calls import into another server, and run", async ({ reopen, servers, fixture }) => {
      const app = await reopen();
      await app.show("basic");
      await expect(serverLink(app, "basic")).toContainText("Connected");
      await app.choose("note");
      await app.button("Saved calls").click();
      const buffer = Buffer.from(fixture(`${alias}-calls.json`));
      await app.dialog.locator("[type=file]").setInputFiles({ name: "a.json", mimeType: "application/json", buffer });
      await expect(app.dialog).toContainText("Imported 2 calls");
      await expectSuitePasses(app, servers.basic, alias);
    });
  });
}

test("version 1's drafts of a prompt and of a resource template show", async ({ reopen, page }) => {
  const app = await reopen();
  await app.show("plain");
  await app.tab("Prompts");
  await expect(field(page, "who")).toHaveValue("Grace");
  await app.tab("Resources");
  await expect(field(page, "date")).toHaveValue("monday");
});
