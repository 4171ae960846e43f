// What fills and redaction rules share: the entries there are, and a line to add one.
import { signal } from "@preact/signals-core";
import { messageOf } from "../../base/errors.ts";
import { button, errorNotice, notice } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";
import { holdsTyped } from "./unsaved.ts";

export interface RuleEntry {
  label: string;
  value: string;
  /** What is wrong with one that is stored. */
  warning?: string;
  remove: () => void;
}

export interface RuleListOptions {
  title: string;
  hint: string;
  entries: () => RuleEntry[];
  fields: Child;
  addLabel: string;
  /** Whether something is typed that has not been added. */
  isPending: () => boolean;
  /** Throws with what is wrong. */
  add: () => void;
}

export function ruleList({ title, hint, entries, fields, addLabel, isPending, add }: RuleListOptions): HTMLElement {
  const error = signal("");
  /** Gives the reason where it fails. */
  function tryAdd(): string | undefined {
    try {
      add();
      error.value = "";
      return undefined;
    } catch (caught) {
      error.value = `Not added: ${messageOf(caught)}.`;
      return `Not added to ${title}: ${messageOf(caught)}.`;
    }
  }
  function submit(event: Event): void {
    event.preventDefault();
    tryAdd();
  }
  const line = ({ label, value, warning, remove }: RuleEntry): Child => [
    el(
      "div",
      { class: "row rule" },
      el("span", { class: "soft" }, label),
      el("code", { class: "grow" }, value),
      button("Remove", remove, { class: "small quiet", "aria-label": `Remove ${label} ${value}` }),
    ),
    warning && notice("warn", warning),
  ];
  const form = el(
    "form",
    { class: "row rule-form", onsubmit: submit },
    fields,
    el("button", { class: () => (isPending() ? "primary" : undefined) }, addLabel),
  );
  return el(
    "div",
    { class: "stack tight" },
    el("div", {}, el("h3", {}, title), el("small", {}, hint)),
    swap(entries, (all) => all.map(line)),
    holdsTyped(form, () => (isPending() ? tryAdd() : undefined)),
    errorNotice(error),
  );
}
