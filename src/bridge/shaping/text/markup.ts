// XML and HTML: elements, their attributes, and the cells of a table.
import { matchAt, spanOf, trimmed, type Span } from "../spans.ts";
import { isLabel, type Field } from "./fields.ts";
import { columnName } from "./tables.ts";

const TAG = /<!\[CDATA\[[^]*?(?:\]\]>|$)|<(\/?)(?:[\w.-]{1,64}:)?([\p{L}_][\p{L}\d_.-]{0,64})(\s[^<>]{0,4000}|\/)?>/gu;
const ATTRIBUTE = /(?<![\w.-])([\w.-]{1,64})\s{0,8}=\s{0,8}(?:"([^"]*)"|'([^']*)')/g;
const TABLE_TAG = /^(?:table|t[rdh]|d[dt])$/i;
/** The value of an element that the text's end cut off. */
const CUT_SHORT = /[^\s<][^<\n]*$/y;
/** How many elements, such as `<br>`, may be left open inside one that closes. */
const MOST_UNCLOSED = 50;
const LONGEST_HEADING = 300;

interface Element extends Field {
  end?: number;
}

export function markupFields(text: string): Field[] {
  const fields: Field[] = [];
  const open: Element[] = [];
  let headings: string[] = [];
  let row: Element[] = [];
  const textOf = ({ start, end = start }: Element): string =>
    columnName(text.slice(start, Math.min(end, start + LONGEST_HEADING)).replace(/<[^<>]*>/g, ""));

  function close(name: string, at: number): void {
    const floor = Math.max(0, open.length - MOST_UNCLOSED);
    let index = open.length - 1;
    while (index >= floor && open[index]!.name !== name) index--;
    if (index < floor) return;
    open[index]!.end = at;
    open.length = index;
  }

  /** A cell is named by its column's heading, or in a table of pairs by the cell before it. */
  function labelCell(element: Element): void {
    const tag = String(element.name).toLowerCase();
    const isHeading = (cell: Element): boolean => /^th$/i.test(String(cell.name));
    if (tag === "tr" && row.length > 0 && (headings.length === 0 || row.every(isHeading))) headings = row.map(textOf);
    if (tag === "table") headings = [];
    if (tag === "table" || tag === "tr" || tag === "dt") row = [];
    if (tag === "td" || tag === "dd") {
      const [first] = row;
      const isPair = first && row.length === 1 && (first.name !== element.name || headings.length === 0);
      element.label = isPair && headings.length <= 2 ? textOf(first) : headings[row.length];
    }
    if (/^(?:t[dh]|d[dt])$/.test(tag)) row.push(element);
  }

  function contentOf({ start, end }: Element): Span | undefined {
    if (end !== undefined) return trimmed(text, [start, end]);
    const rest = matchAt(CUT_SHORT, text, start);
    return rest && spanOf(rest);
  }

  for (const { 0: tag, 1: slash, 2: name, 3: rest = "", index } of text.matchAll(TAG)) {
    if (!name) continue;
    if (slash) {
      close(name, index);
      continue;
    }
    const end = index + tag.length;
    const attributes = rest.includes("=") ? [...rest.matchAll(ATTRIBUTE)] : [];
    const labelling = attributes.find((attribute) => isLabel(attribute[1]!));
    const label = labelling?.[2] ?? labelling?.[3];
    const element: Element = { name, label, parent: open.at(-1), start: end };
    if (TABLE_TAG.test(name)) labelCell(element);
    fields.push(element);
    for (const attribute of attributes) {
      const valueEnd = end - 1 - rest.length + spanOf(attribute)[1] - 1;
      const start = valueEnd - (attribute[2] ?? attribute[3]!).length;
      const isValue = /^(?:value|content)$/i.test(attribute[1]!);
      const value = (): Span => [start, valueEnd];
      fields.push({ name: attribute[1]!, label: isValue ? (label ?? name) : undefined, parent: element, start, value });
    }
    if (rest.endsWith("/")) continue;
    // Its content comes after its attributes, so it is a field of its own.
    fields.push({ name, label: element.label, parent: element.parent, start: end, value: () => contentOf(element) });
    open.push(element);
  }
  return fields;
}
