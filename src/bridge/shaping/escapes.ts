// Looking through the escapes of URLs, XML and quoted strings.
import type { Span } from "./spans.ts";

const PERCENT = /%[0-7][\dA-F]|%[C-F][\dA-F](?:%[89AB][\dA-F]){1,3}/;
const SPACE_IN_QUERY = /\+(?<=[?&][\w-]{1,40}=[^\s&]{1,200})/;
const OTHERS = /\\[nrt]|\\u[\dA-F]{4}|&#\d{1,5};|&#x[\dA-F]{1,4};|&amp;/;
const ESCAPE = new RegExp([PERCENT, SPACE_IN_QUERY, OTHERS].map(({ source }) => source).join("|"), "gi");
const SIMPLE: Record<string, string> = { "\\n": "\n", "\\r": "\r", "\\t": "\t", "+": " ", "&amp;": "&" };

function decode(escape: string): string {
  if (escape.startsWith("%")) {
    try {
      return decodeURIComponent(escape);
    } catch {
      return escape;
    }
  }
  const [, hex, decimal] = /[ux](\w+)|#(\d+)/i.exec(escape) ?? [];
  if (hex) return String.fromCharCode(parseInt(hex, 16));
  return decimal ? String.fromCharCode(Number(decimal)) : (SIMPLE[escape] ?? escape);
}

/** What `find` finds once the text's escapes are decoded, as spans of the text itself. None if it has no escapes. */
export function findDecoded(text: string, find: (decoded: string) => Span[]): Span[] {
  /** From each of these places in the decoded text on, the original is ahead by `shift`. */
  const shifts: { from: number; shift: number }[] = [];
  let shift = 0;
  const decoded = text.replace(ESCAPE, (escape, at: number) => {
    const char = decode(escape);
    shift += escape.length - char.length;
    shifts.push({ from: at + escape.length - shift, shift });
    return char;
  });
  if (shifts.length === 0) return [];

  function original(index: number): number {
    let low = 0;
    for (let high = shifts.length; low < high;) {
      const middle = (low + high) >> 1;
      if (shifts[middle]!.from <= index) low = middle + 1;
      else high = middle;
    }
    return index + (shifts[low - 1]?.shift ?? 0);
  }
  return find(decoded).map(([start, end]) => [original(start), original(end)]);
}
