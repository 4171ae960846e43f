// Small pieces that the views of a result share.
import { signal, type Signal } from "@preact/signals-core";
import { formatInteger } from "../../base/text.ts";
import { button, textInput } from "../kit/controls.ts";
import { el, onCleanup, scoped, swap, type Child, type Props } from "../kit/dom.ts";

/** A small part of a frame, since the browser then needs several times as long to lay out what was built. */
const BUILD_MS = 4;

export function searchField(label: string, query: Signal<string>, props: Props<HTMLInputElement> = {}): HTMLElement {
  return textInput(query, {
    type: "search",
    class: "result-search",
    placeholder: label,
    "aria-label": label,
    ...props,
  });
}

/** Shows `items` a page at a time, so that the document stays small however many there are. */
export function paged<T>(items: readonly T[], size: number, render: (page: T[], start: number) => Child): Child {
  if (items.length <= size) return render([...items], 0);
  const start = signal(0);
  const last = Math.floor((items.length - 1) / size) * size;
  const step = (label: string, to: () => number): HTMLElement =>
    button(label, () => (start.value = to()), { class: "small quiet", disabled: () => to() === start.value });
  const range = (): string =>
    `${formatInteger(start.value + 1)}–${formatInteger(Math.min(start.value + size, items.length))} of ${formatInteger(items.length)}`;
  return [
    swap(
      () => start.value,
      (from) => render(items.slice(from, from + size), from),
    ),
    el(
      "div",
      { class: "row result-pager" },
      el("small", { class: "grow", role: "status" }, range),
      step("First", () => 0),
      step("Previous", () => Math.max(0, start.value - size)),
      step("Next", () => Math.min(last, start.value + size)),
      step("Last", () => last),
    ),
  ];
}

/** Builds views for as long as a frame allows, and the rest in the frames that follow. */
export function gradually<T>(items: T[], view: (item: T) => Child): HTMLElement {
  const slot = el("div", { class: "slot" });
  const disposers: (() => void)[] = [];
  let frame = 0;
  function step(): void {
    const end = performance.now() + BUILD_MS;
    while (disposers.length < items.length && performance.now() < end) {
      const [element, dispose] = scoped(() => el("div", { class: "slot" }, view(items[disposers.length]!)));
      slot.append(element);
      disposers.push(dispose);
    }
    if (disposers.length < items.length) frame = requestAnimationFrame(step);
  }
  step();
  onCleanup(() => {
    cancelAnimationFrame(frame);
    for (const dispose of disposers) dispose();
  });
  return slot;
}
