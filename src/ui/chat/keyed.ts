import { el, onCleanup, scoped, watch, type Child } from "../kit/dom.ts";

/** A view for each item, of any height, built once and kept for as long as its item stays in the list. */
export function keyed<T>(items: () => readonly T[], render: (item: T) => Child): HTMLElement {
  const slot = el("div", { class: "slot" });
  const views = new Map<T, [element: HTMLElement, dispose: () => void]>();
  watch(() => {
    const wanted = new Set(items());
    for (const [item, [element, dispose]] of views) {
      if (wanted.has(item)) continue;
      dispose();
      element.remove();
      views.delete(item);
    }
    let next = slot.firstChild;
    for (const item of wanted) {
      const view = views.get(item) ?? scoped(() => el("div", { class: "slot" }, render(item)));
      views.set(item, view);
      if (view[0] === next) next = next.nextSibling;
      else slot.insertBefore(view[0], next);
    }
  });
  onCleanup(() => views.forEach(([, dispose]) => dispose()));
  return slot;
}
