// `name: value` and `name=value`: in prose, URLs, env files, YAML, INI, TOML, a Python dump, or JSON cut short.
import { SOME_INDEX } from "../place.ts";
import { lineEnd, matchAt, skip, trimmed } from "../spans.ts";
import { isLabel, type Field } from "./fields.ts";
import { mayBeCode, valueOf, type Naming } from "./value-end.ts";

/** A section's heading, a bracket, a line's end, or a sign that gives a value: not `://`, `::` or `==`. */
const TOKEN = /^\[(\[?)([\w. -]{1,80})\]\]?(?=[ \t]*\r?\n)|[{}()[\]\n]|:\/\/|::|===?(?=[ =])|=>|:=|[:=：]/gm;
const NOT_A_SIGN = /^(?::\/\/|::|==)/;
/** Read backwards from the sign: a few words, and what closes them. */
const NAME =
  /(?<=((?:[\p{L}\p{M}\d_.-]{1,64} ){0,5}[\p{L}\p{M}\d_.-]{1,64})(\\?["']{1,2}\]?|\]|\*\*|`)?([ \t]{0,40}))/uy;
const BEFORE_NAME = /^(?:(?:[\d.-]+|export|set) |-+)+(?=.)/;
/** What may stand before a line's first name: indentation, bullets, a diff's sign, a line's number, a quote. */
const LEAD = /^(?:\S{1,200}:\d+:)?(?:[\s\d.*+>#→`"'-]|export |set )*$/;
const LONGEST_LEAD = 240;
const SHORT_STRING = /"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'/y;
const LABEL = /["']?([\w.-]{1,80})/y;
const HAS_SETTINGS = /(?:\s|[#;][^\n]{0,200}\n){1,200}[\w."-]{1,80}[ \t]{0,40}=/y;

/** Each name with the one that holds it, going by sections, indentation and brackets. */
export function namedValues(text: string): Field[] {
  const fields: Field[] = [];
  const margin = /^@@ /m.test(text) ? /[+-]?[ \t]*/y : /[ \t]*/y;
  /** The names and items that hold the present line. */
  let outline: { field: Field; column: number }[] = [];
  /** What holds the inside of each open bracket. */
  let brackets: (Field | undefined)[] = [];
  let section: Field | undefined;
  let last: Field | undefined;
  let lineStart = 0;
  let stringEnd = 0;

  const holder = (): Field | undefined => (brackets.length > 0 ? brackets.at(-1) : (outline.at(-1)?.field ?? section));
  function add(field: Field): Field {
    fields.push(field);
    return field;
  }
  function outdent(column: number): void {
    while ((outline.at(-1)?.column ?? -1) >= column) outline.pop();
  }

  function startLine(at: number): void {
    lineStart = at;
    const first = skip(margin, text, at);
    if (brackets.length > 0 || !text.startsWith("- ", first)) return;
    // A list may stand at its name's own column, so its items count as a little further in.
    const column = first - at + 0.5;
    outdent(column);
    outline.push({ field: add({ name: SOME_INDEX, parent: holder(), start: first }), column });
  }

  function startSection(name: string, isItem: boolean, start: number): void {
    const end = (): number => skip(/[^]*?(?=\n\[|$)/y, text, start);
    section = add({ name, start, value: () => trimmed(text, [start, end()]) });
    if (isItem) section = add({ name: SOME_INDEX, parent: section, start });
    outline = [];
    brackets = [];
  }

  function open(bracket: string, at: number): void {
    const isValue = last && at - last.start < 64 && /^[\w.]*$/.test(text.slice(last.start, at));
    const parent = isValue ? last : holder();
    brackets.push(bracket === "[" ? add({ name: SOME_INDEX, parent, start: at }) : parent);
  }

  function readName(sign: string, at: number): void {
    const [, phrase, closer = "", gap = ""] = matchAt(NAME, text, at) ?? [];
    if (!phrase) return;
    const name = phrase.replace(BEFORE_NAME, "");
    const nameStart = at - gap.length - closer.length - name.length;
    const lead = nameStart - lineStart <= LONGEST_LEAD ? text.slice(lineStart, nameStart) : undefined;
    const column =
      lead !== undefined && LEAD.test(lead) ? lead.replace(/(?:\*\*|["'`]|export |set )$/, "").length : undefined;
    const start = skip(/(?:\*\*(?=\s))?[ \t]*/y, text, at + sign.length);
    // A bracket that prose leaves open ends with its paragraph.
    if (column === 0 && !closer) brackets = [];
    const isOutlined = column !== undefined && brackets.length === 0;
    if (isOutlined) outdent(column);

    const naming: Naming = { name, nameStart, closer, sign, isSpaced: gap !== "", column, start, margin };
    const label =
      last && isLabel(last.name) && /^value$/i.test(name) ? matchAt(LABEL, text, last.start)?.[1] : undefined;
    last = add({
      name,
      label,
      parent: holder(),
      start,
      mayBeCode: mayBeCode(text, naming),
      value: () => valueOf(text, naming),
    });
    if (isOutlined && lineEnd(text, start) === start) outline.push({ field: last, column });
    if (at >= stringEnd) stringEnd = skip(SHORT_STRING, text, start);
  }

  startLine(0);
  for (const { 0: token, 1: itemBracket, 2: heading, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    if (heading) {
      if (matchAt(HAS_SETTINGS, text, end)) startSection(heading, itemBracket !== "", end);
    } else if (token === "\n") startLine(end);
    else if ("{([".includes(token)) {
      if (index >= stringEnd) open(token, index);
    } else if ("})]".includes(token)) {
      if (index >= stringEnd) brackets.pop();
    } else if (!NOT_A_SIGN.test(token)) readName(token, index);
  }
  return fields;
}
