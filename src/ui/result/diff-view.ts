import { jsonEqual } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import { badge } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import { diffLines, toLines, type LineRun } from "./diff-lines.ts";
import { paged } from "./parts.ts";

const CONTEXT_LINES = 3;
const PAGE_LINES = 300;

type Line = [kind: LineRun["kind"] | "gap", text: string];

function shownLines({ kind, lines }: LineRun, index: number, runs: LineRun[]): Line[] {
  const mark = (texts: string[]): Line[] => texts.map((text) => [kind, text]);
  const lead = index === 0 ? 0 : CONTEXT_LINES;
  const trail = index === runs.length - 1 ? 0 : CONTEXT_LINES;
  const skipped = lines.length - lead - trail;
  if (kind !== "same" || skipped <= CONTEXT_LINES) return mark(lines);
  return [
    ...mark(lines.slice(0, lead)),
    ["gap", count(skipped, "unchanged line")],
    ...mark(lines.slice(lead + skipped)),
  ];
}

function lineView([kind, text]: Line): HTMLElement {
  const sign = { same: " ", gap: "⋯", removed: "−", added: "+" }[kind];
  const tag = kind === "removed" ? "del" : kind === "added" ? "ins" : "span";
  return el("div", { class: `diff-line ${kind}` }, el("span", {}, sign), el(tag, {}, text));
}

/** What changed from one JSON value to another. The order of keys is no change. */
export function diffView(before: unknown, after: unknown, whenEqual = "No differences."): HTMLElement {
  const { runs, exact } = diffLines(toLines(before), toLines(after));
  const total = (kind: LineRun["kind"]): number =>
    runs.reduce((sum, run) => sum + (run.kind === kind ? run.lines.length : 0), 0);
  if (runs.every((run) => run.kind === "same")) {
    const equal = jsonEqual(before, after);
    return el("p", { class: "soft" }, equal ? whenEqual : "They differ only in how JSON inside a text is written.");
  }
  return el(
    "div",
    { class: "result-card diff" },
    el(
      "div",
      { class: "row result-card-head" },
      badge(`${count(total("removed"), "line")} removed`, "bad"),
      badge(`${count(total("added"), "line")} added`, "good"),
      !exact && el("small", {}, "Too much changed to match the lines up."),
    ),
    paged(runs.flatMap(shownLines), PAGE_LINES, (page) =>
      el("div", { class: "result-scroll mono", tabindex: 0 }, page.map(lineView)),
    ),
  );
}
