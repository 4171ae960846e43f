import { signal, untracked } from "@preact/signals-core";
import { el, onCleanup, scoped, uniqueId, watch, type Child } from "./dom.ts";

export interface ListOptions<T> {
  label: string;
  items: () => readonly T[];
  key: (item: T) => string;
  /** A row is built again only when the item under its key is another object. */
  row: (item: T) => Child;
  selected: () => string | undefined;
  onSelect: (item: T) => void;
  /** Enter was pressed on the selected row. */
  onEnter?: (item: T) => void;
  rowHeight?: number;
}

export interface List {
  element: HTMLElement;
  /** Moves the selection for an arrow, Home, End, Page or Enter key. A filter field passes its keys here. */
  onKey: (event: KeyboardEvent) => void;
  scrollToTop: () => void;
}

/** Up to this many rows are all in the document, where find-in-page and screen readers reach them. */
const WHOLE_LIST_ROWS = 60;
const OVERSCAN_ROWS = 6;

/** A listbox that builds only the rows in view. Give it a height, or a flex parent that does. */
export function windowedList<T>(options: ListOptions<T>): List {
  const { items, key, selected, rowHeight = 30 } = options;
  const rows = new Map<string, { item: T; element: HTMLElement; dispose: () => void }>();
  const firstVisible = signal(0);
  const visibleRows = signal(Math.ceil(innerHeight / rowHeight));
  const track = el("div", { class: "list-track" });
  const element: HTMLElement = el(
    "div",
    {
      class: "list",
      role: "listbox",
      tabindex: 0,
      "aria-label": options.label,
      hidden: () => items().length === 0,
      onscroll: () => (firstVisible.value = Math.floor(element.scrollTop / rowHeight)),
      onkeydown: onKey,
    },
    track,
  );

  function buildRow(item: T): { item: T; element: HTMLElement; dispose: () => void } {
    const [row, dispose] = scoped(() =>
      el(
        "div",
        { class: "list-row", role: "option", id: uniqueId("row"), onclick: () => options.onSelect(item) },
        options.row(item),
      ),
    );
    row.style.height = `${rowHeight}px`;
    return { item, element: row, dispose };
  }

  watch(() => {
    const all = items();
    const span = all.length <= WHOLE_LIST_ROWS ? all.length : visibleRows.value + 2 * OVERSCAN_ROWS;
    const start = Math.max(0, Math.min(firstVisible.value - OVERSCAN_ROWS, all.length - span));
    const wanted = new Map(all.slice(start, start + span).map((item) => [key(item), item]));
    for (const [id, row] of rows) {
      if (wanted.get(id) === row.item) continue;
      row.dispose();
      row.element.remove();
      rows.delete(id);
    }
    track.style.height = `${all.length * rowHeight}px`;
    track.style.paddingTop = `${start * rowHeight}px`;
    element.removeAttribute("aria-activedescendant");
    let index = start;
    let next = track.firstChild;
    for (const [id, item] of wanted) {
      const row = rows.get(id) ?? buildRow(item);
      rows.set(id, row);
      if (row.element === next) next = next.nextSibling;
      else track.insertBefore(row.element, next);
      row.element.ariaPosInSet = String(++index);
      row.element.ariaSetSize = String(all.length);
      row.element.ariaSelected = String(id === selected());
      if (id === selected()) element.setAttribute("aria-activedescendant", row.element.id);
    }
  });

  const indexOf = (id: string | undefined): number =>
    id === undefined ? -1 : items().findIndex((item) => key(item) === id);

  function reveal(index: number): void {
    const top = index * rowHeight;
    const scrollTop = Math.min(top, Math.max(element.scrollTop, top + rowHeight - element.clientHeight));
    if (index >= 0 && element.clientHeight > 0) element.scrollTop = scrollTop;
  }

  watch(() => {
    const id = selected();
    if (element.isConnected) untracked(() => reveal(indexOf(id)));
  });

  function onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const all = items();
    const at = indexOf(selected());
    const page = visibleRows.value - 1;
    const ends = event.target === element ? { Home: 0, End: all.length - 1 } : {};
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + page, PageUp: at - page, Enter: at, ...ends };
    const to = (moves as Record<string, number | undefined>)[event.key];
    const item = to === undefined ? undefined : all[Math.max(0, Math.min(to, all.length - 1))];
    if (item === undefined) return;
    event.preventDefault();
    options.onSelect(item);
    if (event.key === "Enter") options.onEnter?.(item);
  }

  let isShowing = false;
  const resizing = new ResizeObserver(([entry]) => {
    const height = entry?.contentRect.height ?? 0;
    if (height > 0) visibleRows.value = Math.ceil(height / rowHeight);
    // A list cannot be scrolled until it shows, so the selected row is brought into view when it appears.
    if (height > 0 && !isShowing) {
      const top = indexOf(selected()) * rowHeight;
      if (top > 0 && top + 2 * rowHeight > height) element.scrollTop = top - height / 2;
    }
    isShowing = height > 0;
  });
  resizing.observe(element);
  onCleanup(() => {
    resizing.disconnect();
    for (const row of rows.values()) row.dispose();
  });
  // Setting scrollTop forces a layout, which a list that is already at its top can do without.
  const scrollToTop = (): void => {
    if (firstVisible.peek() === 0) return;
    firstVisible.value = 0;
    element.scrollTop = 0;
  };
  return { element, onKey, scrollToTop };
}
