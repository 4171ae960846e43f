import { expect, type Page } from "@playwright/test";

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
export const storedTurns = (page: Page) =>
  page.evaluate(
    () =>
      new Promise<string>((resolve) => {
        const opening = indexedDB.open("gangway-chat");
        opening.onsuccess = () => {
          const all = opening.result.transaction("turns").objectStore("turns").getAll();
          all.onsuccess = () => resolve(JSON.stringify(all.result));
          opening.result.close();
        };
      }),
  );
