import type { JsonObject } from "../../base/json.ts";
import { isPrivate, isShown, pick } from "./confine.ts";
import { textOf } from "./read.ts";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELDS =
  'input:not([type="hidden" i], [type="file" i], [type="submit" i], [type="button" i], [type="reset" i], [type="image" i]), textarea, select';

function labelOf(field: Field): string {
  const ownText = [...(field.labels?.[0]?.childNodes ?? [])].filter((node) => !node.contains(field)).map(textOf);
  return field.ariaLabel ?? ownText.join("").trim();
}

/** Sets a property through the prototype's setter, which frameworks such as React do not intercept. */
function write(field: Field, property: "value" | "checked", value: unknown): void {
  Reflect.set(Object.getPrototypeOf(field) as object, property, value, field);
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

/** Checks one value, and gives the step that sets it. */
function plan(name: string, field: Field, value: unknown, all: Field[]): () => void {
  if (field instanceof HTMLSelectElement) {
    const options = [...field.options].filter(({ disabled }) => !disabled);
    const option = pick(
      `"${name}" option`,
      value,
      options.flatMap((one) => [[one.value, one] as const, [one.text, one] as const]),
    );
    return () => write(field, "value", option.value);
  }
  if (field instanceof HTMLInputElement && field.type === "radio") {
    const group = all.filter((other) => other.name === field.name) as HTMLInputElement[];
    const radio = pick(
      `"${name}" option`,
      value,
      group.map((one) => [one.value, one] as const),
    );
    return () => radio.click();
  }
  if (field instanceof HTMLInputElement && field.type === "checkbox") {
    const checked = pick(`"${name}" value`, value, [
      ["true", true],
      ["false", false],
    ]);
    return () => {
      if (field.checked !== checked) field.click();
    };
  }
  // A typed field, such as a date, silently empties itself of what it cannot read.
  const trial = Object.assign(field.cloneNode() as Field, { value: String(value) });
  if (trial.value === "" && value !== "")
    throw new Error(`"${name}" is a ${field.type} field, and cannot hold ${JSON.stringify(value)}.`);
  return () => write(field, "value", String(value));
}

/** Sets every value or, if any is wrong, none. It never submits. */
export function fillForm(form: Element, values: JsonObject): string {
  const fields = [...form.querySelectorAll<Field>(FIELDS)].filter(
    (field) => !field.matches(":disabled, [readonly]") && !isPrivate(field) && isShown(field),
  );
  const choices = fields.flatMap((field) =>
    [field.name, labelOf(field)].filter(Boolean).map((name) => [name, field] as const),
  );
  const steps = Object.entries(values).map(([name, value]) => plan(name, pick("field", name, choices), value, fields));
  for (const step of steps) step();
  const problems = fields
    .filter(({ validity }) => !validity.valid)
    .map((field) => `${field.name || labelOf(field)}: ${field.validationMessage}`);
  return [`Filled ${Object.keys(values).join(", ")}. The form was not submitted.`, ...problems].join("\n");
}
