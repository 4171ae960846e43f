import { expect, type Page } from "@playwright/test";
import { everythingStored } from "../support/stores.ts";

/** Loads the page afresh, and opens the Chat tab. */
export async function openChat(page: Page) {
  await page.reload();
  await page.getByRole("tab", { name: "Chat" }).click();
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const message = page.getByRole("textbox", { name: "Message" });
  return {
    button,
    message,
    log: page.getByRole("log", { name: "Messages" }),
    cards: page.locator(".chat-card"),
    async say(text: string) {
      // Unlike fill, a click waits for a modal dialog to close.
      await message.click();
      await message.fill(text);
      await button("Send").click();
    },
    finished: () => expect(button("Retry")).toBeVisible(),
  };
}

/** Everything that the chat has put in IndexedDB, as JSON. */
export const storedTurns = async (page: Page) => (await everythingStored(page))["gangway-chat"];

/** Opens the chat, and points it at an endpoint. */
export async function chooseEndpoint(page, endpoint, { key = "", remember = false } = {}) {
  const chat = await openChat(page);
  await page.getByTitle("Change the model").click();
  await page.getByLabel("Endpoint URL").fill(`127.0.0.1:${endpoint.port}`);
  if (key) await page.getByLabel("API key").fill(key);
  await page.getByLabel("Remember on this device").setChecked(remember);
  await chat.button("Use this endpoint").click();
  return chat;
}
