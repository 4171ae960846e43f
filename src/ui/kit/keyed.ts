import { el, onCleanup, scoped, watch, type Child } from "./dom.ts";

/** Keeps a row in `list` for each item. Items keep their order, so a row that stays is never moved. */
export function keyedRows<T>(
  list: HTMLElement,
  items: () => readonly T[],
  key: (item: T) => unknown,
  row: (item: T) => HTMLElement,
): void {
  const rows = new Map<unknown, [element: HTMLElement, dispose: () => void]>();
  watch(() => {
    const wanted = new Map(items().map((item) => [key(item), item]));
    for (const [id, [element, dispose]] of rows) {
      if (wanted.has(id)) continue;
      dispose();
      element.remove();
      rows.delete(id);
    }
    let next = list.firstChild;
    for (const [id, item] of wanted) {
      const built = rows.get(id) ?? scoped(() => row(item));
      rows.set(id, built);
      const [element] = built;
      if (element === next) next = next.nextSibling;
      else list.insertBefore(element, next);
    }
  });
  onCleanup(() => rows.forEach(([, dispose]) => dispose()));
}

/** A view for each item, of any height, built once and kept for as long as its item stays in the list. */
export function keyed<T>(items: () => readonly T[], render: (item: T) => Child): HTMLElement {
  const slot = el("div", { class: "slot" });
  keyedRows(
    slot,
    items,
    (item) => item,
    (item) => el("div", { class: "slot" }, render(item)),
  );
  return slot;
}
