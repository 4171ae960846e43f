// Storage and cookies are kept by the host, so that they outlive a navigation.
import { define } from "./define.ts";
import { callHost } from "./host.ts";

const areas = new WeakMap<object, string>();

class Storage {
  get length(): number {
    return callHost("storageKeys", areas.get(this)!).length;
  }
  key(index: number): string | null {
    return callHost("storageKeys", areas.get(this)!)[index] ?? null;
  }
  getItem(key: unknown): string | null {
    return callHost("storageGet", areas.get(this)!, String(key));
  }
  setItem(key: unknown, value: unknown): void {
    if (callHost("storageSet", areas.get(this)!, String(key), String(value))) return;
    throw new DOMException(`Setting the value of '${String(key)}' exceeded the quota.`, "QuotaExceededError");
  }
  removeItem(key: unknown): void {
    callHost("storageSet", areas.get(this)!, String(key), null);
  }
  clear(): void {
    for (const key of callHost("storageKeys", areas.get(this)!)) this.removeItem(key);
  }
}

function createStorage(area: string): Storage {
  const item = (key: string | symbol): string | undefined =>
    typeof key === "string" ? (callHost("storageGet", area, key) ?? undefined) : undefined;
  const storage: Storage = new Proxy(new Storage(), {
    get: (target, key) => (key in target ? Reflect.get(target, key, storage) : item(key)),
    set(_, key, value) {
      storage.setItem(key, value);
      return true;
    },
    deleteProperty(_, key) {
      storage.removeItem(key);
      return true;
    },
    has: (target, key) => key in target || item(key) !== undefined,
    ownKeys: () => callHost("storageKeys", area),
    getOwnPropertyDescriptor(_, key) {
      const value = item(key);
      return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
    },
  });
  areas.set(storage, area);
  return storage;
}

export function installStorage(): void {
  define(globalThis, { Storage, localStorage: createStorage("local"), sessionStorage: createStorage("session") });
  define(document, {
    get cookie() {
      return callHost("readCookies");
    },
    set cookie(text) {
      callHost("writeCookie", String(text));
    },
  });
}
