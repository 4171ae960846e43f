import { says } from "../chat/mock-endpoint.ts";
import { expect, test } from "./profile.ts";

for (const [kept, over] of [
  ["for the tab", []],
  ["on the device", ["web-storage-paused.json"]],
] as const) {
  test(`version 1's conversation opens and goes on, with a key kept ${kept}`, async ({ reopen, servers, page }) => {
    const app = await reopen({ over: [...over] });
    await app.tab("Chat");
    const log = page.getByRole("log", { name: "Messages" });
    await expect(log.getByRole("article")).toHaveText([
      /Take a note.*notes:\/\/readme.*plain__note.*buy rope.*done.*I noted it\./s,
      /Transfer it.*plain__transfer.*denied.*I sent nothing\./s,
    ]);
    await log.getByText("plain__note").click();
    await expect(log).toContainText("Noted buy rope");

    servers.model.will(says("You wanted rope."));
    await page.getByRole("textbox", { name: "Message" }).fill("What did I want?");
    await app.button("Send").click();
    await expect(log).toContainText("You wanted rope.");
    const [{ model, headers, messages }] = servers.model.received;
    expect([model, headers.authorization]).toEqual(["tiny", "Bearer made-up-chat-key"]);
    expect(JSON.stringify(messages)).toMatch(/Read me first.*Noted buy rope.*I sent nothing.*What did I want/);

    await page.getByTitle("Change the model").click();
    await expect(page.getByLabel("Context window")).toHaveValue("16000");
  });
}

test("a call that a reload cut off in version 1 has an unknown outcome, and is not retried", async ({
  reopen,
  servers,
  page,
}) => {
  const app = await reopen();
  await app.tab("Chat");
  const log = page.getByRole("log", { name: "Messages" });
  await expect(log).toContainText("Take a note");
  const picker = page.getByRole("combobox", { name: "Conversation" });
  await picker.selectOption({ label: await picker.getByRole("option", { name: "Run the slow one" }).textContent() });
  await expect(log).toContainText(/plain__slow.*outcome unknown/s);

  await app.sees("plain__slow");
  servers.model.will(says("Check whether it ran."));
  await app.button("Retry").click();
  await expect(log).toContainText(/outcome unknown.*Check whether it ran/s);
  expect(servers.plain.calls()).toEqual([]);
});
