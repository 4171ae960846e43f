// Stretches of a text that are to be hidden.
import { REDACTED } from "../../secrets/names.ts";

export type Span = [start: number, end: number];

export function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | undefined {
  sticky.lastIndex = index;
  return sticky.exec(text) ?? undefined;
}

/** Where a sticky pattern's match at `index` ends, or `index` if it has none. */
export function skip(sticky: RegExp, text: string, index: number): number {
  return index + (matchAt(sticky, text, index)?.[0].length ?? 0);
}

export const lineEnd = (text: string, index: number): number => skip(/[^\r\n]*/y, text, index);

export const spanOf = (match: RegExpExecArray): Span => [match.index, match.index + match[0].length];

export function spansOf(pattern: RegExp, text: string): Span[] {
  // `matchAll` copies its pattern, which is slow for the thousands of short texts in a result.
  return text.search(pattern) < 0 ? [] : Array.from(text.matchAll(pattern), spanOf);
}

export function trimmed(text: string, [start, end]: Span): Span {
  const rest = text.slice(start, end).trimStart();
  return [end - rest.length, end - rest.length + rest.trimEnd().length];
}

/** Spans that overlap each other, or a mark that is there already, become one mark. */
export function hideSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  const ordered = [...spans, ...spansOf(/\[redacted\]/g, text)].sort(([one], [other]) => one - other);
  let output = "";
  let copied = 0;
  for (const [start, end] of ordered) {
    if (end <= start) continue;
    if (start >= copied) output += text.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return output + text.slice(copied);
}
