// Where a value ends, in text that follows no one grammar. In doubt it runs on, so that too much goes rather than too little.
import { looksSecret } from "../../../secrets/names.ts";
import { lineEnd, matchAt, skip, trimmed, type Span } from "../spans.ts";

/** A name and its sign, as they stand in a text. */
export interface Naming {
  name: string;
  nameStart: number;
  /** The quote or emphasis that closes the name. */
  closer: string;
  sign: string;
  /** A space comes before the sign. */
  isSpaced: boolean;
  /** Set where the name is the first thing on its line. */
  column?: number;
  /** Where the value starts. */
  start: number;
  /** Matches a line's indentation in this text. */
  margin: RegExp;
}

const OPENING_QUOTE = /[bru]?("""|'''|\\"|""(?=\w)|["'`])/y;
/** What may follow a quoted or bracketed value that is whole. */
const AFTER_VALUE = /[ \t]*(?:[,;&|#)}\]\r\n]|\.(?:\s|$)|\\n|[/?]?>|<\/|[\w:.-]{1,64}=|$)/y;
const MORE_PROSE = / +\p{L}[^\s@]*(?:\s|$)/uy;
const ADDRESS_OF_PAGE = /\w{1,20}:\/\/[^\s"'<>\\]*[\w/]/y;
const IN_QUERY = /(?<=(?:[?&#]|&amp;)(?:[\w.[\]]{1,64}\[)?)/y;
const QUERY_VALUE = /(?:[^\s&#"<>)'\\]|[)'](?=[\w%]))*/y;
const ADDRESSES = /[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,8}(?=[.,;!]?(?: [^@\n]{0,200}(?:\n|$)|$))/y;

const WORD = String.raw`[\p{L}_][\p{L}\d_.-]{0,40}`;
const QUOTED_NAME = String.raw`(?:\*\*|\\?["'])?${WORD}(?: ${WORD}){0,2}(?:\*\*|\\?["'])?`;
/** Each of these stands where one value has ended and the next field starts. */
const NEXT = {
  listed: String.raw`(?:[,;]| [|·•–—-]|\t) *${QUOTED_NAME}(?::[\s*"']|(?<=["']):| ?=>)`,
  assigned: String.raw`(?:[,\t] *|; *(?:${WORD} ){0,2})["']?${WORD}["']? ?=`,
  joined: String.raw`[& ]${WORD}=| --?\p{L}`,
  capitalised: String.raw` (?:\*\*)?\p{Lu}[\p{L}_]{0,40}(?:\*\*)?:[\s*]`,
  variable: String.raw` [A-Z][A-Z\d_]{0,64}=`,
  escapedLine: String.raw`(?:\\r)?\\n(?:[\w -]{1,64}[:=]|["'])`,
  tag: String.raw`<\/[\w:-]{1,64}>|<br\b`,
  cell: String.raw` \|(?: |$)`,
};
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join("|"), "muy");
const ENDS = {
  setting: anyOf(NEXT.variable, NEXT.escapedLine),
  firstField: anyOf(NEXT.listed, NEXT.escapedLine, NEXT.tag),
  field: anyOf(NEXT.listed, NEXT.capitalised, NEXT.escapedLine, NEXT.tag, NEXT.cell),
  pair: anyOf(NEXT.listed, NEXT.assigned, NEXT.joined, NEXT.escapedLine, NEXT.tag, NEXT.cell),
  shellWord: anyOf("[ \\t]", NEXT.escapedLine, NEXT.tag),
};

/** Where the quote closes. One that never does runs to the end of the text. */
function closing(text: string, quote: string, from: number): number {
  for (let index = from; index < text.length; index++) {
    // YAML and SQL double a quote to escape it.
    if (quote.length === 1 && text[index] === quote && text[index + 1] === quote) index++;
    else if (text.startsWith(quote, index)) return index;
    else if (text[index] === "\\") index++;
  }
  return text.length;
}

/** Just past the bracket that closes the one at `start`. */
function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const char = text[index]!;
    if (char === '"' || (char === "'" && !/\w\w/.test(text.slice(index - 2, index))))
      index = closing(text, char, index + 1);
    else if ("{[(".includes(char)) depth++;
    else if ("}])".includes(char) && --depth === 0) return index + 1;
  }
  return text.length;
}

/** The next field, the bracket or the quote that closes around the name, or else the line's end. */
function endInLine(text: string, from: number, ends: RegExp, closers: string): number {
  let depth = 0;
  for (let index = from; index < text.length; index++) {
    const char = text[index]!;
    if (char === "\n" || char === "\r") return index;
    if (/[\p{L}\d]/u.test(char)) continue;
    if (depth === 0 && closers.includes(char) && matchAt(/[\s.,;:)}\]]|$/y, text, index + 1)) return index;
    if (depth === 0 && matchAt(ends, text, index)) return index;
    if ("{[(".includes(char)) depth++;
    else if ("}])".includes(char) && depth > 0) depth--;
  }
  return text.length;
}

/** Past the lines that are indented under the name, as in YAML. `from` is the end of the name's line. */
function endOfBlock(text: string, from: number, { column = Infinity, start, sign, margin }: Naming): number {
  const startsBelow = from === start && sign !== "=";
  let end = from;
  for (let lineStart; (lineStart = skip(/\s*\n/y, text, end)) > end;) {
    const first = skip(margin, text, lineStart);
    const line = text.slice(first, lineEnd(text, first));
    const isItem = first - lineStart === column && line.startsWith("- ");
    const isLoneValue = end === start && lineStart - end <= 2 && !/^[\p{L}\d_ *-]{1,64}:(?:\s|\*|$)/u.test(line);
    if (first - lineStart <= column && !(startsBelow && (isItem || isLoneValue))) break;
    end = first + line.length;
  }
  return end;
}

const VARIABLE = /(?:^| )[A-Z\d_]+$/;

export function mayBeCode(text: string, { name, sign, isSpaced, start }: Naming): boolean {
  const setsVariable = sign === "=" && !isSpaced && VARIABLE.test(name);
  return !setsVariable && !matchAt(OPENING_QUOTE, text, start);
}

function endsFor(text: string, { name, nameStart, sign, isSpaced, column, closer }: Naming): RegExp {
  const isFirst = column !== undefined && !closer.includes("'") && !closer.includes('"');
  if (sign !== "=") return isFirst ? ENDS.firstField : ENDS.field;
  const isVariable = VARIABLE.test(name);
  // An env file's values need no quotes, whatever they hold.
  if (isFirst && !name.includes(" ") && (isVariable || isSpaced || looksSecret(name))) return ENDS.setting;
  const isFlag = text[nameStart - 1] === "-" || / --?[\w-]+$/.test(name);
  const isCommand = isFlag || (isVariable && /(?:^| )-\w /.test(name));
  return isCommand ? ENDS.shellWord : ENDS.pair;
}

/** Its quotes stay. */
export function valueOf(text: string, naming: Naming): Span {
  const { name, nameStart, closer, sign, column, start } = naming;
  const [opening = "", quote] = matchAt(OPENING_QUOTE, text, start) ?? [];
  let from = start;
  if (quote) {
    const end = closing(text, quote, start + opening.length);
    from = Math.min(end + quote.length, text.length);
    const isWhole = matchAt(AFTER_VALUE, text, from) ?? (column === undefined && matchAt(MORE_PROSE, text, from));
    if (isWhole) return [start + opening.length, end];
  } else if (sign === "=" && column === undefined && matchAt(IN_QUERY, text, nameStart)) {
    return [start, skip(QUERY_VALUE, text, start)];
  } else if (/[[{]/.test(text[start] ?? "") && !(sign === "=" && column !== undefined && !naming.isSpaced)) {
    from = endOfBrackets(text, start);
  } else if (/mail$/i.test(name) && matchAt(ADDRESSES, text, start)) {
    return [start, skip(ADDRESSES, text, start)];
  } else from = skip(ADDRESS_OF_PAGE, text, start);

  const before = text[nameStart - 1] ?? "";
  const enclosingQuote = !closer && /["'`]/.test(before) ? before : "";
  const mayBeInBrackets = column === undefined || /["']/.test(closer);
  const end = endInLine(text, from, endsFor(text, naming), enclosingQuote + (mayBeInBrackets ? ")]}" : ""));
  const endsLine = end === text.length || /[\r\n]/.test(text[end]!);
  if (!endsLine) return [start, end];
  const blockEnd = endOfBlock(text, end, naming);
  if (blockEnd > end) return [start, blockEnd];
  // In a dump of one field to a line, the comma is not the value's.
  return trimmed(text, [start, /["']/.test(closer) && text[end - 1] === "," ? end - 1 : end]);
}
