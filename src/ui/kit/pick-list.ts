import { computed, signal } from "@preact/signals-core";
import type { Child } from "./dom.ts";
import { windowedList, type List } from "./list.ts";

export interface PickListOptions<T> {
  label: string;
  items: () => readonly T[];
  row: (item: T) => Child;
  onPick: (item: T) => void;
}

export interface PickList extends List {
  /** Makes the first item the active one again. */
  reset: () => void;
}

/** A list in which the first item is active until the arrows move on, and Enter or a click picks. */
export function pickList<T extends { key: string }>({ label, items, row, onPick }: PickListOptions<T>): PickList {
  const movedTo = signal<string>();
  const active = computed(() => items().find(({ key }) => key === movedTo.value) ?? items()[0]);
  const list = windowedList({
    label,
    items,
    key: ({ key }) => key,
    row,
    selected: () => active.value?.key,
    onSelect: ({ key }) => (movedTo.value = key),
    onEnter: onPick,
  });
  list.element.addEventListener("click", ({ target }) => {
    const picked = active.peek();
    if (picked && (target as Element).closest(".list-row")) onPick(picked);
  });
  return { ...list, reset: () => (movedTo.value = undefined) };
}
