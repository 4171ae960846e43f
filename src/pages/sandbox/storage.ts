import { PAGE_LIMITS } from "../limits.ts";

/** `localStorage` and `sessionStorage`, by origin. They outlive a document, and end with the page. */
export class Storages {
  readonly #areas = new Map<string, Map<string, string>>();
  #chars = 0;

  functionsFor(origin: string): {
    storageKeys(area: string): string[];
    storageGet(area: string, key: string): string | null;
    storageSet(area: string, key: string, value: string | null): boolean;
  } {
    const itemsOf = (area: string): Map<string, string> => {
      // The guest names the area, and must not be able to invent more of them.
      const name = `${area === "local" ? "local" : "session"} ${origin}`;
      if (!this.#areas.has(name)) this.#areas.set(name, new Map());
      return this.#areas.get(name)!;
    };
    return {
      storageKeys: (area) => [...itemsOf(area).keys()],
      storageGet: (area, key) => itemsOf(area).get(key) ?? null,
      storageSet: (area, key, value) => {
        const items = itemsOf(area);
        const size = (text: string | null | undefined): number =>
          typeof text === "string" ? key.length + text.length : 0;
        const chars = this.#chars + size(value) - size(items.get(key));
        if (typeof key !== "string" || chars > PAGE_LIMITS.storageChars) return false;
        this.#chars = chars;
        if (typeof value === "string") items.set(key, value);
        else items.delete(key);
        return true;
      },
    };
  }
}
