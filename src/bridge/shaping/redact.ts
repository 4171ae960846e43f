// Redacting values and text, wherever JSON turns up in them.
import { isRecord, stringifyJson, tryParseJson, type Path } from "../../base/json.ts";
import type { Matcher } from "./rules.ts";

export const REDACTED = "[redacted]";

/** How deep to look for JSON inside brackets that are not JSON themselves. */
const MAX_NESTING = 8;

/** Where the quote that opens here closes, or the end of its line. */
function closingQuote(text: string, start: number, to: number): number {
  let end = start + 1;
  while (end < to && text[end] !== '"' && text[end] !== "\n") end += text[end] === "\\" ? 2 : 1;
  return end;
}

/** The outermost stretches of a text that may be JSON: balanced `{…}` and `[…]`, and strings that quote more of it. */
function jsonSpans(text: string, from: number, to: number): [start: number, end: number][] {
  const spans: [number, number][] = [];
  const open: number[] = [];
  for (let index = from; index < to; index++) {
    const char = text[index];
    if (char === '"' && text[index - 1] !== "\\") {
      const end = closingQuote(text, index, to);
      const quotesMore = text[end] === '"' && text.slice(index, end).includes('\\"');
      if (quotesMore) spans.push([index, end + 1]);
      // Outside brackets, any other quote is the prose's own.
      if (quotesMore || open.length > 0) index = end;
    } else if (char === "{" || char === "[") open.push(index);
    else if (char === "}" || char === "]") {
      const start = open.pop();
      if (start === undefined) continue;
      while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
      spans.push([start, index + 1]);
    }
  }
  return spans;
}

interface Document {
  start: number;
  end: number;
  value: unknown;
}

function documentsIn(text: string, from = 0, to = text.length, depth = 0): Document[] {
  return jsonSpans(text, from, to).flatMap(([start, end]) => {
    const source = text.slice(start, end);
    // Without a quote there is no key in it.
    if (!source.includes('"')) return [];
    const value = tryParseJson(source);
    if (value !== undefined) return [{ start, end, value }];
    return depth < MAX_NESTING ? documentsIn(text, start + 1, end - 1, depth + 1) : [];
  });
}

/** Where the value that starts here ends. A nested one that is never closed runs to the end of the text. */
function endOfValue(text: string, start: number, nameIndent: number): number {
  const first = text[start] ?? "";
  if (first === "{" || first === "[") {
    let depth = 0;
    for (let index = start; index < text.length; index++) {
      const char = text[index] ?? "";
      if (char === '"' || char === "'") index = endOfValue(text, index, 0) - 1;
      else if (char === "{" || char === "[") depth++;
      else if ((char === "}" || char === "]") && --depth === 0) return index + 1;
    }
    return text.length;
  }
  let end = start + 1;
  if (first === '"' || first === "'") {
    while (end < text.length && text[end] !== first) end += text[end] === "\\" ? 2 : 1;
    return Math.min(end + 1, text.length);
  }
  // The rest of the line and, as in YAML, the lines indented or listed under it.
  const nextLine = new RegExp(`\\n(?![ \\t]{${nameIndent + 1}}|[ \\t]{${nameIndent}}- )`, "g");
  nextLine.lastIndex = start;
  return nextLine.exec(text)?.index ?? text.length;
}

/** `name: value` and `name=value` in text that is not JSON: prose, YAML, a Python dump, or JSON cut short. */
function redactNamedValues(text: string, matcher: Matcher): string {
  const names =
    /(?<![\p{L}\d_-])((?:[\p{L}\d_-]{1,64} ){0,2}[\p{L}\d_-]{1,64})(?:\\?["']|\*\*|`)?[ \t]{0,8}[:=](?:\*\*)?[ \t]*|\n[ \t]*/gu;
  let output = "";
  let copied = 0;
  let indent = 0;
  for (let match = names.exec(text); match; match = names.exec(text)) {
    const words = match[1]?.split(" ");
    if (!words) indent = match[0].length - 1;
    if (!words?.some((_word, index) => matcher.hidesName(words.slice(index).join("")))) continue;
    if (names.lastIndex === text.length) break;
    output += text.slice(copied, names.lastIndex) + REDACTED;
    copied = names.lastIndex = endOfValue(text, names.lastIndex, indent);
  }
  return output + text.slice(copied);
}

function redactPatterns(text: string, { patterns }: Matcher): string {
  return patterns.reduce((current, pattern) => current.replace(pattern, (found) => found && REDACTED), text);
}

export function redactText(text: string, matcher: Matcher): string {
  const prose = (part: string): string =>
    matcher.hasNames && /[:=]/.test(part) ? redactNamedValues(part, matcher) : part;
  const documents = text.includes('"') ? documentsIn(text) : [];
  // Each document stands as one mark while the prose is read, so that `card: {…}` loses the whole of it.
  const mark = documents.length > 0 ? `\0${Math.random().toString(36).slice(2)}#` : "";
  const marked = documents
    .map(({ start }, index) => `${text.slice(documents[index - 1]?.end ?? 0, start)}${mark}${index}\0`)
    .join("");
  const rest = prose(marked + text.slice(documents.at(-1)?.end ?? 0));
  const restore = (_all: string, index: string): string => {
    const { start, end, value } = documents[Number(index)] as Document;
    const source = text.slice(start, end);
    const redacted = redactValue(value, matcher);
    return redacted === value ? source : stringifyJson(redacted, source.includes("\n") ? 2 : undefined);
  };
  return redactPatterns(mark ? rest.replace(new RegExp(`${mark}(\\d+)\0`, "g"), restore) : rest, matcher);
}

/** Gives the same object back where nothing in it is redacted. */
export function redactValue(value: unknown, matcher: Matcher, path: Path = []): unknown {
  if (path.length > 0 && matcher.hidesPath(path)) return REDACTED;
  if (typeof value === "string") return redactText(value, matcher);
  if (typeof value === "number" || typeof value === "bigint")
    return redactPatterns(String(value), matcher) === String(value) ? value : REDACTED;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => redactValue(item, matcher, [...path, index]));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isRecord(value)) return value;
  const before = Object.entries(value);
  const after = before.map(([key, item], index) => {
    const shown = redactPatterns(key, matcher);
    // Numbered, so that two redacted keys do not become one.
    return [shown === key ? key : `${shown} ${index + 1}`, redactValue(item, matcher, [...path, key])] as const;
  });
  return after.every(([key, item], index) => key === before[index]?.[0] && item === before[index][1])
    ? value
    : Object.fromEntries(after);
}
