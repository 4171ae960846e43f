import * as symbols from "happy-dom/lib/PropertySymbol.js";
import { define } from "./define.ts";
import { callHost } from "./host.ts";

export const objectUrls = new Map<string, Blob>();

export function installObjectUrls(): void {
  define(URL, {
    createObjectURL(blob: Blob) {
      const url = `blob:${location.origin}/${crypto.randomUUID()}`;
      objectUrls.set(url, blob);
      if (blob.type.includes("javascript")) callHost("provideScript", url, String(Reflect.get(blob, symbols.buffer)));
      return url;
    },
    revokeObjectURL: (url: string) => void objectUrls.delete(url),
  });
}
