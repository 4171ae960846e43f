import type { Page } from "@playwright/test";

/** Everything that the page has stored, as text, by Web Storage key or by database. */
export const everythingStored = (page: Page): Promise<Record<string, string>> =>
  page.evaluate(async () => {
    const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const stored = Object.fromEntries([localStorage, sessionStorage].flatMap(Object.entries));
    for (const { name } of await indexedDB.databases()) {
      const db = await answer(indexedDB.open(name));
      const stores = [...db.objectStoreNames].map((store) => db.transaction(store).objectStore(store));
      const all = await Promise.all(stores.flatMap((store) => [store.getAllKeys(), store.getAll()]).map(answer));
      stored[name] = JSON.stringify(all, (_key, value) => (typeof value === "bigint" ? String(value) : value));
      db.close();
    }
    return stored;
  });
