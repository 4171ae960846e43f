import type { DBSchema } from "idb";
import type { Grant, GrantStorage } from "../bridge/grants.ts";
import { database } from "./database.ts";

interface Schema extends DBSchema {
  grants: { key: string; value: Grant };
}

export function grantStore(name: string, signal: AbortSignal): GrantStorage {
  const db = database<Schema>(name, [(fresh) => fresh.createObjectStore("grants", { keyPath: "key" })]);
  const tabs = new BroadcastChannel(name);
  signal.addEventListener("abort", () => {
    tabs.close();
    db.close();
  });
  return {
    load: async () => (await db.open()).getAll("grants"),
    watch: (onChange) => tabs.addEventListener("message", onChange),
    async save(added, removedKeys) {
      const { store, done } = (await db.open()).transaction("grants", "readwrite");
      await Promise.all([
        ...removedKeys.map((key) => store.delete(key)),
        ...added.map((grant) => store.put(grant)),
        done,
      ]);
      if (!signal.aborted) tabs.postMessage("changed");
    },
  };
}
