// The marks of hidden values as a caller may write them back: a file often travels in base64, and a form in a URL.
import { toBase64 } from "../../base/text.ts";
import { MASK, REDACTED } from "../../secrets/names.ts";
import { holdsMark } from "./hidden.ts";

/** Base64 spells a text in three ways, by its offset. The characters that it shares with its neighbours are left out. */
function inBase64(mark: string): string[] {
  const bytes = new TextEncoder().encode(mark).length;
  return [0, 1, 2].map((offset) =>
    toBase64(" ".repeat(offset) + mark).slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes) * 4) / 3)),
  );
}

const ENCODED = [REDACTED, MASK].flatMap((mark) => {
  const inUrl = encodeURIComponent(mark);
  return [...inBase64(mark), inUrl, inUrl.toLowerCase()];
});

/** Whether this JSON holds a mark, plain or encoded. */
export function carriesMark(json: string): boolean {
  // Base64 may be wrapped in lines.
  const unwrapped = json.replace(/\\[rn]/g, "");
  return holdsMark(json) || ENCODED.some((form) => unwrapped.includes(form));
}
