// Where a call's arguments hold a mask in place of hidden text.
import type { Path } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { MASK, REDACTED } from "../../secrets/names.ts";

export interface MaskPlace {
  path: Path;
  /** Absent in a text of one line. */
  line?: number;
  excerpt: string;
}

const LEAD_CHARS = 30;
const EXCERPT_CHARS = 70;

function inText(text: string, path: Path): MaskPlace[] {
  const lines = text.split("\n");
  return lines.flatMap((whole, index) => {
    const line = whole.trim();
    const found = [REDACTED, MASK].map((mask) => line.indexOf(mask)).filter((at) => at >= 0);
    if (found.length === 0) return [];
    const start = Math.min(...found) - LEAD_CHARS;
    const excerpt = clip(start > 0 ? `…${line.slice(start).toWellFormed()}` : line, EXCERPT_CHARS);
    return { path, line: lines.length > 1 ? index + 1 : undefined, excerpt };
  });
}

/** One place for each line that holds a mask, in a value or in a name. */
export function findMasks(value: unknown, path: Path = []): MaskPlace[] {
  if (typeof value === "string") return inText(value, path);
  if (Array.isArray(value)) return value.flatMap((item, index) => findMasks(item, [...path, index]));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [
    ...inText(key, [...path, key]),
    ...findMasks(item, [...path, key]),
  ]);
}
