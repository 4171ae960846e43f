// Tables in text: CSV and its relatives, Markdown, and those that databases and commands draw.
import type { Place } from "../place.ts";
import type { Matcher } from "../rules.ts";
import { lineEnd, matchAt, skip, trimmed, type Span } from "../spans.ts";
import { DELIMITERS, isDrawn, readRow, type Delimiter, type Row } from "./cells.ts";

const LONGEST_HEADER = 20_000;
/** The line under a header, or a frame's. */
const RULE = /[ \t|:+─-╿]{0,40}[=─-][ \t|:+=─-╿-]*(?=[\r\n]|$)/y;
const FENCE = / {0,3}```/y;

const nextLine = (text: string, end: number): number => skip(/\r?\n|\r/y, text, end);
const isFilled = ([start, end]: Span): boolean => end > start;

/** A heading without its emphasis, its colon, a remark in brackets, or a diff's sign. */
export function columnName(heading: string): string {
  return heading.replace(/^\+|\([^()]{0,40}\)|[*`:"'\ufeff]/g, "").trim();
}

/** Whether these could be the names of columns, rather than values, `name: value` fields or code. */
export function readsAsHeader(cells: readonly unknown[]): cells is string[] {
  const isName = (cell: unknown): cell is string => typeof cell === "string" && !/\w@\w|[={}]|:\/\//.test(cell);
  return cells.every(isName) && cells.some((cell) => cell !== "" && !/: \S/.test(cell));
}

/** Whether a header of two cells may as well be a name and its value, going by that and by the cell under the name. */
export function mayBePair(second: unknown, below: unknown): boolean {
  return /^\W*\d|\d\D+\d|\d{3}|: \S|[a-z]{4}\.$/.test(String(second)) && !/\w@\w/.test(String(below));
}

interface Table {
  header: Row;
  delimiter: Delimiter;
  /** The columns that a rule names. */
  columns: { index: number; place: Place }[];
}

/** A row's cells in this column. Where cells and columns do not pair up, those that may be. */
function cellsIn({ header, delimiter }: Table, index: number, row: Row): Span[] {
  const extra = row.cells.length - header.cells.length;
  if (delimiter !== "  " || extra === 0) return row.cells.slice(index, index + 1 + Math.max(0, extra));
  const shift = row.start - header.start;
  const from = header.cells[index]![0] + shift;
  const to = Math.max(header.cells[index]![1], (header.cells[index + 1]?.[0] ?? Infinity) - 2) + shift;
  return row.cells.filter(([start, end]) => start < to && end > from);
}

/** Adds the hidden cells under a header, and gives the end of the last row. */
function readBody(text: string, table: Table, spans: Span[]): number {
  const { header, delimiter, columns } = table;
  const endsAtGap = isDrawn(delimiter) || delimiter === "  ";
  let end = header.end;
  let strayLines = 0;
  for (let at = end; at < text.length && strayLines < 3;) {
    const start = nextLine(text, at);
    if (matchAt(FENCE, text, start)) break;
    const row = readRow(text, start, delimiter);
    const followsRow = at === end;
    at = row.end;
    if (matchAt(RULE, text, start)) {
      if (followsRow) end = at;
    } else if (row.cells.length === header.cells.length || (followsRow && row.cells.length > 1)) {
      for (const { index, place } of columns)
        for (const cell of cellsIn(table, index, row)) if (place.hides(text.slice(...cell))) spans.push(cell);
      end = at;
      strayLines = 0;
    } else if (endsAtGap && end > header.end) break;
    else if (row.cells.some(isFilled) || endsAtGap) strayLines++;
  }
  return end;
}

/** The cells that the rules hide: by their column's name, or in a table of pairs by the cell before them. */
export function hiddenCells(text: string, matcher: Matcher): Span[] {
  const spans: Span[] = [];
  const root = matcher.rootOfText();
  const placeOf = (cell: Span): Place => root.at(columnName(text.slice(...cell)));
  const hasRuleBelow = (end: number): boolean =>
    end < text.length && matchAt(RULE, text, nextLine(text, end)) !== undefined;

  /** One column has no delimiter to tell it by, so its name must open the text or be underlined. */
  function readList(start: number, end: number, above: string): number {
    const place = placeOf([start, end]);
    const opens = above === "" || above.startsWith("```") || hasRuleBelow(end);
    if (!opens || !place.isNamed || !/^\ufeff?"?[\w-]+"?$/.test(text.slice(start, end).trim())) return end;
    let at = end;
    for (let from; (from = nextLine(text, at)) < lineEnd(text, from) && !matchAt(FENCE, text, from);) {
      at = lineEnd(text, from);
      if (!matchAt(RULE, text, from)) spans.push(trimmed(text, [from, at]));
    }
    return at;
  }

  /** A heading may end in a full stop too, but then a row follows that does not. */
  function isSentence(line: string, header: Row, below: Row): boolean {
    const isRowBelow = below.cells.length === header.cells.length && !/[.!?(,;:]/.test(text[below.end - 1]!);
    return line.includes(", ") && (/[!?(,;]$/.test(line) || (line.endsWith(".") && !isRowBelow));
  }

  /** The end of the last table that may be one of pairs. Its rows are read as both, but only once as a table. */
  let doubtedTo = 0;

  /** Gives the end of what it has read. `above` is the last line with anything in it. */
  function readFrom(start: number, end: number, above: string, isBelowIt: boolean): number {
    const line = text.slice(start, end);
    const rows = DELIMITERS.filter((one) => line.includes(one))
      .map((delimiter) => ({ delimiter, header: readRow(text, start, delimiter) }))
      .filter(({ header }) => header.cells.length > 1 && header.cells.some((cell) => placeOf(cell).isNamed));
    // Padding makes a drawn table look lined up too, so that reading comes last.
    const width = ({ delimiter, header }: (typeof rows)[number]): number =>
      delimiter === "  " ? 0 : header.cells.length;
    const [widest] = rows.sort((one, other) => width(other) - width(one));
    if (!widest) return readList(start, end, above);
    const { header, delimiter } = widest;
    const filled = header.cells.filter(isFilled);
    const names = header.cells.map((cell) => text.slice(...cell));
    const isPair = filled.length === 2 && placeOf(filled[0]!).isNamed && !matchAt(/[:=]/y, text, filled[1]![0]);
    const rowAbove = isBelowIt ? readRow(above, 0, delimiter).cells.filter(isFilled) : [];
    const continuesTable = (isPair || isDrawn(delimiter)) && rowAbove.length === filled.length;
    const below = readRow(text, nextLine(text, header.end), delimiter);
    const [firstBelow = [0, 0]] = below.cells.filter(isFilled);
    const isUnderlined = hasRuleBelow(header.end);
    const isInDoubt = isPair && !isUnderlined && mayBePair(text.slice(...filled[1]!), text.slice(...firstBelow));
    const isRead = continuesTable || (isInDoubt && start < doubtedTo);

    if ((isUnderlined || readsAsHeader(names)) && !isRead && !(delimiter === "," && isSentence(line, header, below))) {
      const columns = header.cells.map((cell, index) => ({ index, place: placeOf(cell) }));
      const last = readBody(text, { header, delimiter, columns: columns.filter(({ place }) => place.isNamed) }, spans);
      if (isInDoubt) doubtedTo = last;
      else if (last > header.end) return last;
    }
    const isProse = line.includes(`${delimiter} `) && (delimiter === "," || delimiter === ";");
    if (isPair && !isProse && placeOf(filled[0]!).hides(text.slice(...filled[1]!))) spans.push(filled[1]!);
    return end;
  }

  let above = "";
  let isBelowIt = false;
  for (let start = 0; start < text.length;) {
    const line = text.slice(start, lineEnd(text, start));
    const end = start + line.length;
    const mayBeHeader = line.length <= LONGEST_HEADER && matcher.mayName(line);
    const read = mayBeHeader ? readFrom(start, end, above, isBelowIt) : end;
    if (!matchAt(RULE, text, start)) {
      isBelowIt = line.trim() !== "";
      if (isBelowIt) above = line;
    }
    start = nextLine(text, read);
  }
  return spans;
}
