// One row of a table in text, split into its cells.
import { matchAt, skip, trimmed, type Span } from "../spans.ts";

/** Two spaces stand for columns that are lined up. */
export const DELIMITERS = ["|", "│", "\t", ",", ";", "  "] as const;
export type Delimiter = (typeof DELIMITERS)[number];

const PLAIN_CELL: Record<Delimiter, RegExp> = {
  "|": /[^\r\n]*?(?=(?<!\\)\||[\r\n]|$)/y,
  "│": /[^│\r\n]*/y,
  "\t": /[^\t\r\n]*/y,
  ",": /[^,\r\n]*/y,
  ";": /[^;\r\n]*/y,
  "  ": /[^\r\n]*?(?= {2}|[\r\n]|$)/y,
};

export interface Row {
  /** Without their quotes and padding. A drawn frame makes an empty one at each side. */
  cells: Span[];
  start: number;
  end: number;
}

export const isDrawn = (delimiter: Delimiter): boolean => delimiter === "|" || delimiter === "│";

/** A quoted cell may hold delimiters and line breaks. A quote that does not close a cell is part of a plain one. */
function quotedCell(text: string, from: number, delimiter: Delimiter): { cell: Span; end: number } | undefined {
  const start = skip(/ */y, text, from);
  const quote = text[start];
  if (isDrawn(delimiter) || delimiter === "  " || (quote !== '"' && quote !== "'")) return undefined;
  let close = text.indexOf(quote, start + 1);
  while (close >= 0 && text[close + 1] === quote) close = text.indexOf(quote, close + 2);
  if (close < 0) return undefined;
  const end = skip(/ */y, text, close + 1);
  const isWhole = text[end] === delimiter || matchAt(/[\r\n]|$/y, text, end);
  // An apostrophe may start a cell too, so it quotes only within a line.
  const isQuote = quote === '"' || !text.slice(start, close).includes("\n");
  return isWhole && isQuote ? { cell: [start + 1, close], end } : undefined;
}

export function readRow(text: string, start: number, delimiter: Delimiter): Row {
  const cells: Span[] = [];
  let at = start;
  for (;;) {
    if (delimiter === "  ") at = skip(/ */y, text, at);
    const quoted = quotedCell(text, at, delimiter);
    const end = quoted?.end ?? skip(PLAIN_CELL[delimiter], text, at);
    cells.push(quoted?.cell ?? trimmed(text, [at, end]));
    at = end + delimiter.length;
    if (!text.startsWith(delimiter, end)) break;
  }
  return { cells, start, end: at - delimiter.length };
}
