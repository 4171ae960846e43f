// Small pieces that many views share.
import { signal, type Signal } from "@preact/signals-core";
import { el, uniqueId, when, type Child, type Live, type Props } from "./dom.ts";

export type Tone = "good" | "warn" | "bad" | "accent";

/** A button that never submits its form. */
export function button(
  label: Child,
  onclick: (event: MouseEvent) => unknown,
  props: Props<HTMLButtonElement> = {},
): HTMLButtonElement {
  return el("button", { type: "button", onclick, ...props }, label);
}

export function badge(text: Live<string>, tone?: Tone, title?: string): HTMLElement {
  return el("span", { class: `badge ${tone ?? ""}`, title }, text);
}

export function notice(tone: Tone, ...content: Child[]): HTMLElement {
  return el("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : undefined }, content);
}

/** An error message that shows while there is one. */
export function errorNotice(message: Signal<string>): HTMLElement {
  return when(
    () => message.value,
    (text) => notice("bad", text),
  );
}

/** What a pane shows when it has nothing: what is missing, and what to do next. */
export function emptyState(title: Child, ...advice: Child[]): HTMLElement {
  return el("div", { class: "empty" }, el("strong", {}, title), el("div", {}, advice));
}

/** A control under its label, with an optional hint. */
export function labelled(label: string, control: HTMLElement, hint?: Child): HTMLElement {
  control.id ||= uniqueId("control");
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return el(
    "div",
    { class: "labelled" },
    el("label", { for: control.id }, label),
    control,
    hint ? el("small", { id: `${control.id}-hint` }, hint) : null,
  );
}

export function textInput(value: Signal<string>, props: Props<HTMLInputElement> = {}): HTMLInputElement {
  const plain = { type: "text", spellcheck: "false", autocomplete: "off", autocapitalize: "off" };
  return el("input", { ...plain, value, oninput: (event) => (value.value = event.currentTarget.value), ...props });
}

export function checkbox(label: Child, checked: Live<boolean>, onChange: (checked: boolean) => unknown): HTMLElement {
  const input: HTMLInputElement = el("input", { type: "checkbox", checked, onchange: () => onChange(input.checked) });
  return el("label", { class: "check" }, input, label);
}

export function select<V extends string>(
  choices: readonly (readonly [value: V, label: string])[],
  value: Live<V>,
  onChange: (value: V) => unknown,
  props: Props<HTMLSelectElement> = {},
): HTMLSelectElement {
  return el(
    "select",
    { value, onchange: (event) => onChange(event.currentTarget.value as V), ...props },
    choices.map(([choice, label]) => el("option", { value: choice }, label)),
  );
}

/** A row of buttons of which one is pressed. */
export function segmented<V extends string>(label: string, choices: readonly V[], current: Signal<V>): HTMLElement {
  return el(
    "div",
    { class: "segmented", role: "group", "aria-label": label },
    choices.map((choice) =>
      button(choice, () => (current.value = choice), { "aria-pressed": () => current.value === choice }),
    ),
  );
}

/** A `details` whose content is built when it is first opened. */
export function fold(summary: Child, content: () => Child, open = false): HTMLDetailsElement {
  const opened = signal(open);
  return el(
    "details",
    { open, ontoggle: (event) => (opened.value ||= event.currentTarget.open) },
    el("summary", {}, summary),
    when(() => opened.value, content),
  );
}

/** Preformatted text that the keyboard can scroll. */
export function codeBlock(text: Child): HTMLElement {
  return el("pre", { class: "code", tabindex: 0 }, text);
}

/** Names and values. Those with no value are left out. */
export function facts(entries: Record<string, Child>): HTMLElement {
  const given = Object.entries(entries).filter(([, value]) => value || value === 0);
  return el(
    "dl",
    { class: "facts" },
    given.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
  );
}

export function section(title: string, ...content: Child[]): HTMLElement {
  return el("section", {}, el("h2", {}, title), content);
}
