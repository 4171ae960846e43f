// Redacting values and text, wherever JSON turns up in them.
import { markedDigits, unmarkNumbers } from "../../base/json-numbers.ts";
import { isRecord, stringifyJson, type Path } from "../../base/json.ts";
import { REDACTED } from "../../secrets/names.ts";
import { documentsIn, type Document } from "./documents.ts";
import { replaceNamedValues } from "./named-values.ts";
import type { Matcher } from "./rules.ts";

function redactPatterns(text: string, { patterns }: Matcher): string {
  const apply = (part: string): string =>
    patterns.reduce((current, pattern) => current.replace(pattern, (found) => found && REDACTED), part);
  const redacted = apply(text);
  // In text that is quoted but not JSON, the `n` of a `\n` would join the word after it.
  return patterns.length > 0 && /\\[nrt]/.test(redacted)
    ? redacted
        .split(/(\\[nrt])/)
        .map((part, index) => (index % 2 ? part : apply(part)))
        .join("")
    : redacted;
}

export function redactText(text: string, matcher: Matcher): string {
  const prose = (part: string): string =>
    matcher.hasNames && /[:=]/.test(part) ? replaceNamedValues(part, matcher.hidesName, REDACTED) : part;
  const documents = text.includes('"') ? documentsIn(text) : [];
  // Each document stands as one mark while the prose is read, so that `card: {…}` loses the whole of it.
  const mark = documents.length > 0 ? `\0${Math.random().toString(36).slice(2)}#` : "";
  const marked = documents
    .map(({ start }, index) => `${text.slice(documents[index - 1]?.end ?? 0, start)}${mark}${index}\0`)
    .join("");
  const rest = prose(marked + text.slice(documents.at(-1)?.end ?? 0));
  const restore = (_all: string, index: string): string => {
    const { start, end, value, isFragment } = documents[Number(index)] as Document;
    const source = text.slice(start, end);
    const redacted = redactValue(
      value,
      isFragment ? { ...matcher, hidesPath: (path) => matcher.hidesName(String(path.at(-1))) } : matcher,
    );
    return redacted === value ? source : unmarkNumbers(stringifyJson(redacted, source.includes("\n") ? 2 : undefined));
  };
  return redactPatterns(mark ? rest.replace(new RegExp(`${mark}(\\d+)\0`, "g"), restore) : rest, matcher);
}

/** Gives the same object back where nothing in it is redacted. */
export function redactValue(value: unknown, matcher: Matcher, path: Path = []): unknown {
  if (path.length > 0 && matcher.hidesPath(path)) return REDACTED;
  const digits = typeof value === "number" || typeof value === "bigint" ? String(value) : markedDigits(value);
  if (digits !== undefined) return redactPatterns(digits, matcher) === digits ? value : REDACTED;
  if (typeof value === "string") return redactText(value, matcher);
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
