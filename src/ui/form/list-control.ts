import { asList } from "../../base/json.ts";
import { button } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import { keyedRows } from "../kit/keyed.ts";
import type { ShapeOf } from "../../schema/form/shape.ts";
import { childSlot, focusControl, type FieldParts } from "./slot.ts";
import { blankValue } from "../../schema/form/values.ts";

export function listControl({ form, slot, shape }: FieldParts<ShapeOf<"list">>): HTMLElement {
  const items = (): unknown[] => asList(slot.value.value);

  function itemField(index: number): HTMLElement {
    const remove = (): void => {
      const rest = items().toSpliced(index, 1);
      slot.set(rest.length > 0 || slot.required ? rest : undefined);
      addButton.focus();
    };
    const row = { remove, blank: blankValue(shape.item(index)) };
    const set = (value: unknown): void => slot.set(items().with(index, value));
    return form.field(
      childSlot(slot, () => index, { required: true, set, row }),
      shape.item(index),
    );
  }

  const add = (): void => {
    slot.set([...items(), blankValue(shape.item(items().length))]);
    focusControl(rows.lastElementChild);
  };
  const rows = el("div", { class: "slot" });
  keyedRows(
    rows,
    () => [...items().keys()],
    (index) => index,
    itemField,
  );
  const addButton = button("Add item", add, { class: "small field-add" });
  return el("div", { class: "field-list field-rows" }, rows, addButton);
}
