import { guardedServer } from "../auth/oidc.ts";
import { chooseEndpoint } from "../chat/chat-page.ts";
import { mockEndpoint, says, uses } from "../chat/mock-endpoint.ts";
import { textOf } from "../support/agent.ts";
import { expectAccessible, openApp } from "../support/app.ts";
import { text, tool } from "../support/mock-server.ts";
import { everythingStored } from "../support/stores.ts";
import { enterToken, expect, jwt, test } from "./support.ts";

const search = tool("search", {
  inputSchema: { type: "object", properties: { query: { type: "string" } } },
  run: ({ query }) => text(`Mail about ${query}`),
});
const queryOf = (app) => app.page.getByRole("textbox", { name: /^query/ });
const storedWork = async (page) => (await everythingStored(page))["gangway-work"];
const DELETE = "Delete its history and drafts";

async function runSearch(app, query: string) {
  await app.tab("Tools");
  await app.choose("search");
  await queryOf(app).fill(query);
  await app.button("Run").click();
  await expect(app.result).toContainText(`Mail about ${query}`);
  await expect.poll(() => storedWork(app.page)).toContain(`Mail about ${query}`);
}

async function signIn(place, name = "Sign in") {
  const button = place.getByRole("button", { name, exact: true });
  const [popup] = await Promise.all([button.page().context().waitForEvent("page"), button.click()]);
  await Promise.all([popup.waitForEvent("close"), popup.getByRole("button").click({ noWaitAfter: true })]);
}

test("a new credential clears what is current in each tab that follows it", async ({ app, page, mock, site, own }) => {
  const [server, endpoint] = [await mock({ tools: [search] }), await own(mockEndpoint())];
  await app.connect(server.url);
  await enterToken(app, "token-of-alice");
  await page.getByLabel("Remember on this device").check();
  await app.tab("Tools");
  const chat = await chooseEndpoint(page, endpoint);
  endpoint.will(uses("mock__search", { query: "salary" }), says("Found."), says("Hello."));
  await chat.say("look");
  await chat.button("Always allow").click();
  await chat.finished();
  await chat.message.fill("half a thought");
  await runSearch(app, "divorce");
  await app.button("Wire log").click();
  await expect(page.getByRole("region", { name: "Wire log" })).toContainText("tools/call");

  const other = await openApp(await page.context().newPage(), site.url);
  await enterToken(other, "token-of-bob");
  await expect(app.result).toBeHidden();
  await expect(queryOf(app)).toHaveValue("");
  await expect(page.getByRole("region", { name: "Wire log" })).not.toContainText("tools/call");
  await expect(page.getByRole("region", { name: "Wire log" })).toContainText("server/discover");
  await app.tab("Server");
  await expect(page.getByLabel("Token", { exact: true })).toHaveValue("token-of-bob");
  await app.tab("Chat");
  await expect(chat.message).toHaveValue("");
  await chat.say("hello");
  await expect(chat.log).toContainText("Hello.");
  expect(JSON.stringify(endpoint.received.at(-1))).not.toContain("salary");

  // It may be the same person, so nothing is lost.
  await app.tab("Tools");
  await page.reload();
  await app.button("Restore draft").click();
  await expect(queryOf(app)).toHaveValue("divorce");
  await app.sees("mock__search");
  expect(textOf(await app.agent.call("mock__search", { query: "x" }))).toContain("Mail about x");
});

test("a chat that was not on show is not reopened after the credential changed", async ({ app, page, mock, own }) => {
  const endpoint = await own(mockEndpoint(["tiny"], says("Noted.")));
  await app.connect((await mock()).url);
  await enterToken(app, "token-of-alice");
  await app.tab("Tools");
  const chat = await chooseEndpoint(page, endpoint);
  await chat.say("my salary");
  await chat.finished();
  await app.tab("Server");
  await page.reload();
  await enterToken(app, "token-of-bob");
  await app.tab("Chat");
  await expect(page.getByRole("combobox", { name: "Conversation" })).toContainText("New conversation (1 saved)");
  await expect(chat.log).not.toContainText("salary");
});

for (const [action, confirm] of [
  ["Sign out", "Sign out"],
  ["Remove server", "Remove"],
]) {
  test(`${action} ends the grants, and deletes that server's history and drafts`, async ({ app, page, mock }) => {
    const server = await mock({
      tools: [search],
      capabilities: { tools: {}, prompts: {} },
      methods: { "prompts/list": () => ({ prompts: [] }) },
    });
    await app.connect((await mock({ name: "other", tools: [search] })).url);
    await runSearch(app, "weather");
    await app.connect(server.url);
    await enterToken(app, "token-of-alice");
    await app.callAnd("Always allow", "mock__search");
    await app.callAnd("Always allow", "gangway__list_prompts", { server: "mock" });
    await runSearch(app, "divorce");
    await app.tab("Server");
    await app.button(action).click();
    await expect(app.dialog.getByLabel(DELETE)).toBeChecked();
    await expectAccessible(page);
    await app.dialog.getByRole("button", { name: confirm }).click();
    await expect.poll(() => storedWork(page)).not.toContain("divorce");
    expect(await storedWork(page)).toContain("weather");
    await app.connect(server.url);
    await app.callAnd("Deny", "mock__search");
    await app.callAnd("Deny", "gangway__list_prompts", { server: "mock" });
  });
}

test("two tabs with two accounts share no grant", async ({ app, page, mock, site }) => {
  await app.connect((await mock()).url);
  await enterToken(app, jwt({ sub: "1", name: "Zoë <b>Adler</b>" }));
  await expect(page.getByText("Zoë <b>Adler</b>")).toBeVisible();
  const bob = await openApp(await page.context().newPage(), site.url);
  await enterToken(bob, jwt({ sub: "2" }));
  await bob.callAnd("Always allow", "mock__write");
  await app.callAnd("Deny", "mock__write");
});

test("a real provider's account is named, lasts through a wider scope, and ends with another", async ({
  page,
  own,
  relaunch,
}) => {
  const server = await own(guardedServer([], { openid: true }));
  const app = await openApp(page, await relaunch());
  server.visitor.name = "alice";
  await app.submit(server.url);
  await signIn(page);
  await app.callAnd("Always allow", "notes__read_note");
  await app.choose("read_note");
  await app.button("Run").click();
  await expect(app.result).toContainText("read_note ran");

  const writing = app.callAnd("Always allow", "notes__write_note");
  await signIn(app.dialog);
  expect(textOf(await writing)).toBe("write_note ran");
  await expect(app.result).toContainText("read_note ran");

  await app.tab("Server");
  await expect(page.getByText("You are signed in as alice.")).toBeVisible();
  server.visitor.name = "bob";
  await signIn(page, "Use another account");
  expect(server.visitor.asked.at(-1).prompt).toContain("login");
  await expect(app.dialog.getByLabel(DELETE)).toBeChecked();
  await app.button("Done").click();
  await expect(page.getByText("You are signed in as bob.")).toBeVisible();
  await expect.poll(() => storedWork(page)).not.toContain("read_note ran");
  await expect.poll(() => server.provider.AccessToken.find(server.calls.at(-1).jti)).toBeUndefined();
  await app.callAnd("Allow once", "notes__write_note");
  expect(server.calls.at(-1).accountId).toBe("bob");
});

test("a call that waits for a sign-in is not sent as another account", async ({ page, own, relaunch }) => {
  const server = await own(guardedServer([], { openid: true }));
  const app = await openApp(page, await relaunch());
  await app.submit(server.url);
  await signIn(page);
  const writing = app.callAnd("Always allow", "notes__write_note");
  server.visitor.name = "bob";
  await signIn(app.dialog);
  expect(textOf(await writing)).toContain("not sent");
  expect(server.calls).toEqual([]);
});

test("where the provider names no one, no scope is added, and a run outlasts the sign-in that it asked for", async ({
  page,
  own,
  relaunch,
}) => {
  const server = await own(guardedServer());
  const app = await openApp(page, await relaunch());
  await app.submit(server.url);
  await signIn(page);
  expect(server.visitor.asked[0].scope).not.toContain("openid");
  await app.callAnd("Always allow", "notes__read_note");
  await app.choose("write_note");
  await app.button("Run").click();
  await signIn(app.dialog);
  await expect(app.result).toContainText("write_note ran");

  await app.tab("Server");
  await signIn(page, "Use another account");
  await app.dialog.getByLabel(DELETE).uncheck();
  await app.button("Done").click();
  await app.callAnd("Deny", "notes__read_note");
  expect(await storedWork(page)).toContain("write_note ran");
});

test("a turn outlasts the sign-in that it asked for, and is the last of its chat", async ({ page, own, relaunch }) => {
  const [server, endpoint] = [await own(guardedServer()), await own(mockEndpoint())];
  const app = await openApp(page, await relaunch());
  await app.submit(server.url);
  await signIn(page);
  await app.sees("notes__write_note");
  const chat = await chooseEndpoint(page, endpoint);
  await app.sees("notes__write_note");
  endpoint.will(uses("notes__write_note", {}), says("Written."), says("Hello."));
  await chat.say("note my salary");
  await chat.button("Allow once").click();
  await signIn(app.dialog);
  await expect(chat.log).toContainText("Written.");
  await chat.say("hello");
  await expect(chat.log).toContainText("Hello.");
  expect(JSON.stringify(endpoint.received.at(-1))).not.toContain("salary");
});
