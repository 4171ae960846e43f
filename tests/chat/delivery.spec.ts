import { expect, test } from "../support/app.ts";
import { tool } from "../support/mock-server.ts";
import { chooseEndpoint, openChat, storedTurns } from "./chat-page.ts";
import { mockEndpoint, says, uses } from "./mock-endpoint.ts";

test("Retry sends a call that only lacked a sign-in", async ({ app, mock, own, page }) => {
  const [server, endpoint] = [await mock(), await own(mockEndpoint())];
  await app.connect(server.url);
  const chat = await chooseEndpoint(page, endpoint);
  server.intercept = ({ message, response }) => message.method === "tools/call" && response.writeHead(401).end();
  endpoint.will(uses("mock__write", { n: 1 }), says("No luck."), uses("mock__write", { n: 1 }), says("Done."));
  await app.sees("mock__write");
  await chat.say("write");
  await chat.button("Always allow").click();
  await expect(app.dialog).toContainText(/sign in/i);
  await page.keyboard.press("Escape");
  await expect(chat.cards).toHaveText([/needs sign in/]);
  server.intercept = undefined;
  await chat.button("Retry").click();
  await expect(chat.log).toContainText("Done.");
  await expect(chat.cards).toHaveText([/done/]);
});

test("after a reload, a call that was never approved was not sent, and one that left is unknown", async ({
  app,
  mock,
  own,
  page,
}) => {
  const server = await mock({ tools: [tool("write", { run: () => new Promise(() => {}) })] });
  const endpoint = await own(mockEndpoint());
  await app.connect(server.url);
  let chat = await chooseEndpoint(page, endpoint);
  endpoint.will(uses("mock__write", { n: 1 }), uses("mock__write", { n: 1 }));
  await app.sees("mock__write");
  await chat.say("write");
  await expect(chat.button("Allow once")).toBeVisible();
  chat = await openChat(page);
  await expect(chat.cards).toHaveText([/not sent/]);

  await app.sees("mock__write");
  await chat.button("Retry").click();
  await chat.button("Allow once").click();
  await expect.poll(() => server.calls()).toHaveLength(1);
  expect(await storedTurns(page)).toContain('"delivery":"unknown"');
  chat = await openChat(page);
  await expect(chat.cards).toHaveText([/outcome unknown/]);
});
