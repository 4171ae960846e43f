// What fills and redaction rules share: the entries there are, and a line to add one.
import { signal } from "@preact/signals-core";
import { messageOf } from "../../base/errors.ts";
import { button, errorNotice } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";

export interface RuleListOptions {
  title: string;
  hint: string;
  entries: () => { label: string; value: string; remove: () => void }[];
  fields: Child;
  addLabel: string;
  /** Whether something is typed that has not been added. */
  isPending: () => boolean;
  /** Throws with what is wrong. */
  add: () => void;
}

/** Adds what is typed in the rule lists inside an element, and says whether all of it could be added. */
export function addPendingRules(within: Element): boolean {
  for (const form of within.querySelectorAll<HTMLFormElement>("form[data-pending]")) form.requestSubmit();
  return within.querySelector("form[data-pending]") === null;
}

export function ruleList({ title, hint, entries, fields, addLabel, isPending, add }: RuleListOptions): HTMLElement {
  const error = signal("");
  function submit(event: Event): void {
    event.preventDefault();
    try {
      add();
      error.value = "";
    } catch (caught) {
      error.value = `Not added: ${messageOf(caught)}.`;
    }
  }
  const line = ({ label, value, remove }: ReturnType<typeof entries>[number]): HTMLElement =>
    el(
      "div",
      { class: "row rule" },
      el("span", { class: "soft" }, label),
      el("code", { class: "grow" }, value),
      button("Remove", remove, { class: "small quiet", "aria-label": `Remove ${label} ${value}` }),
    );
  return el(
    "div",
    { class: "stack tight" },
    el("div", {}, el("h3", {}, title), el("small", {}, hint)),
    swap(entries, (all) => all.map(line)),
    el(
      "form",
      { class: "row rule-form", "data-pending": isPending, onsubmit: submit },
      fields,
      el("button", { class: () => (isPending() ? "primary" : undefined) }, addLabel),
    ),
    errorNotice(error),
  );
}
