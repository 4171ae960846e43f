// An object: a field for each declared property, and a row for each other key.
import { batch, computed, signal, type Signal } from "@preact/signals-core";
import { asRecord, isWithin, jsonEqual, valueAt, withValueAt } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import { button, fold } from "../kit/controls.ts";
import { el, watch, when, type Child } from "../kit/dom.ts";
import { keyedRows } from "../kit/keyed.ts";
import type { ShapeOf } from "../../schema/form/shape.ts";
import { childSlot, focusControl, nameOf, type FieldParts } from "./slot.ts";
import { blankValue, starterObject, withRenamedKey } from "../../schema/form/values.ts";

/** Optional properties beyond this many fields are folded away, unless only a few would be. */
const SHOWN_FIELDS = 10;
const FEWEST_FOLDED = 4;

type Parts = FieldParts<ShapeOf<"object">>;

/** An optional object comes into being with its first value, and goes with its last. */
function setProperty({ slot, shape }: Parts, key: string, value: unknown): void {
  const starter = starterObject(shape);
  const next = withValueAt(asRecord(slot.value.peek() ?? starter), [key], value);
  const emptied = value === undefined && !slot.required && (jsonEqual(next, starter) || jsonEqual(next, {}));
  slot.set(emptied ? undefined : next);
}

function propertyFields(parts: Parts, names: string[]): Child {
  return names.map((name) => {
    const { required, shape } = parts.shape.properties.get(name)!;
    const set = (value: unknown): void => setProperty(parts, name, value);
    return parts.form.field(
      childSlot(parts.slot, () => name, { required, set }),
      shape(),
    );
  });
}

/** Fields that are built when opened. They open by themselves to show a value or an error. */
function foldedFields(parts: Parts, summary: string, names: string[], content: () => Child): HTMLElement {
  const { form, slot } = parts;
  const details = fold(summary, () => el("div", { class: "field-list" }, content()));
  const wanted = computed(
    () =>
      names.some((name) => valueAt(slot.value.value, [name]) !== undefined) ||
      form.issues.value.some(
        ({ path }) => isWithin(path, slot.path()) && names.includes(path[slot.path().length] as string),
      ),
  );
  watch(() => {
    if (wanted.value) details.open = true;
  });
  return details;
}

function declaredFields(parts: Parts): Child {
  const all = [...parts.shape.properties];
  const required = all.filter(([, property]) => property.required).map(([name]) => name);
  const optional = all.filter(([, property]) => !property.required).map(([name]) => name);
  const room = Math.max(0, SHOWN_FIELDS - required.length);
  const folded = optional.length - room >= FEWEST_FOLDED ? optional.splice(room) : [];
  return [
    propertyFields(parts, [...required, ...optional]),
    folded.length > 0 &&
      foldedFields(parts, count(folded.length, "more optional field"), folded, () => propertyFields(parts, folded)),
  ];
}

function entryRow(parts: Parts, key: Signal<string>): HTMLElement {
  const { form, slot, shape } = parts;
  const taken = signal(false);
  const rename = (to: string): void => {
    const object = asRecord(slot.value.peek());
    taken.value = to !== key.value && (Object.hasOwn(object, to) || shape.properties.has(to));
    if (taken.value) return;
    batch(() => {
      slot.set(withRenamedKey(object, key.value, to));
      key.value = to;
    });
  };
  const input: HTMLInputElement = el("input", {
    type: "text",
    class: "mono field-key",
    value: key,
    placeholder: "key",
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": () => `${nameOf(slot)} key`,
    "aria-invalid": taken,
    title: () => (taken.value ? "Another entry has this key." : undefined),
    oninput: () => rename(input.value),
    onblur: () => rename((input.value = key.value)),
  });
  const set = (value: unknown): void => setProperty(parts, key.peek(), value);
  const row = { remove: () => set(undefined), blank: blankValue(shape.rest()) };
  return form.field(
    childSlot(slot, () => key.value, { required: true, set, row }),
    shape.rest(),
    input,
  );
}

function entryRows(parts: Parts): HTMLElement {
  const { slot, shape } = parts;
  // Rows keep their order and their elements while a key is typed, although the object's own order may change.
  const keys = signal<Signal<string>[]>([]);
  watch(() => {
    const present = new Set(Object.keys(asRecord(slot.value.value)).filter((key) => !shape.properties.has(key)));
    const kept = keys.peek().filter((key) => present.delete(key.peek()));
    if (present.size > 0 || kept.length < keys.peek().length)
      keys.value = [...kept, ...[...present].map((key) => signal(key))];
  });
  const add = (): void => {
    if (valueAt(slot.value.peek(), [""]) === undefined) setProperty(parts, "", blankValue(shape.rest()));
    focusControl(rows.children[keys.value.findIndex((key) => key.value === "")]);
  };
  const rows = el("div", { class: "slot" });
  keyedRows(
    rows,
    () => keys.value,
    (key) => key,
    (key) => entryRow(parts, key),
  );
  const removeAll = (): void => {
    const fields = rows.closest(".field, .schema-form");
    batch(() => keys.peek().forEach((key) => setProperty(parts, key.peek(), undefined)));
    focusControl(fields);
  };
  const isMap = shape.open && shape.properties.size === 0;
  const heading = when(
    () => !isMap && keys.value.length > 0,
    () =>
      el(
        "div",
        { class: "row field-extras" },
        el("small", { class: "grow" }, el("strong", {}, "Not in the schema."), " These are still sent."),
        button("Remove all", removeAll, { class: "small quiet" }),
      ),
  );
  return el(
    "div",
    { class: "field-list field-rows" },
    heading,
    rows,
    shape.open && button("Add entry", add, { class: "small field-add" }),
  );
}

export function objectControl(parts: Parts): HTMLElement {
  const { slot, shape } = parts;
  const names = [...shape.properties.keys()];
  // A deeper object waits to be opened, which is what ends a recursive schema.
  const waits = names.length > 0 && slot.path().length > 1 && slot.value.peek() === undefined;
  const declared = waits
    ? foldedFields(parts, count(names.length, "field"), names, () => declaredFields(parts))
    : declaredFields(parts);
  return el("div", { class: "field-list" }, declared, entryRows(parts));
}
