// `oneOf`, `anyOf` and lists of types: a picker, and the control of the variant that is picked.
import { batch, computed, signal } from "@preact/signals-core";
import { clip } from "../../base/text.ts";
import { variantLabel } from "../../schema/form/labels.ts";
import { select } from "../kit/controls.ts";
import { el, swap, watch, type Child } from "../kit/dom.ts";
import type { ShapeOf } from "../../schema/form/shape.ts";
import { nameOf, type FieldParts, type Slot } from "./slot.ts";
import { bestVariant, blankValue, carryOver, fits } from "../../schema/form/values.ts";

export function unionControl(parts: FieldParts<ShapeOf<"union">>, control: (parts: FieldParts) => Child): HTMLElement {
  const { slot } = parts;
  const { variants } = parts.shape;
  const picked = signal(0);
  /** What each variant last held, so that looking at another loses nothing. */
  const remembered = new Map<number, unknown>();
  /** Only a value from elsewhere moves the picker: it must not jump while the person types. */
  let ownValue: unknown;
  const set = (value: unknown): void =>
    batch(() => {
      slot.set(value === undefined && slot.row ? blankValue(variants[picked.peek()]!) : value);
      ownValue = slot.value.peek();
    });
  watch(() => {
    const value = slot.value.value;
    if (value !== ownValue) picked.value = bestVariant(variants, value, picked.peek());
  });
  const pick = (index: number): void =>
    batch(() => {
      remembered.set(picked.value, slot.value.value);
      picked.value = index;
      set(remembered.get(index) ?? carryOver(slot.value.value, variants[index]!));
    });

  function variantControl(index: number): Child {
    const shape = variants[index]!;
    const value = computed(() => (fits(shape, slot.value.value) ? slot.value.value : undefined));
    const { description } = shape.schema;
    return [
      typeof description === "string" && el("small", {}, clip(description, 400)),
      control({ ...parts, shape, slot: { ...slot, value, set } satisfies Slot }),
    ];
  }

  const labels = variants.map((variant, index) => [String(index), clip(variantLabel(variant), 80)] as const);
  return el(
    "div",
    { class: "field-union" },
    select(
      labels,
      () => String(picked.value),
      (index) => pick(Number(index)),
      { "aria-label": () => `Kind of ${nameOf(slot)}` },
    ),
    swap(() => picked.value, variantControl),
  );
}
