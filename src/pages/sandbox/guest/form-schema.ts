// The input schema of a declarative tool. No specification says what it is yet, so this follows Chromium,
// and the tests compare the two.
import type { JsonObject } from "../../../base/json.ts";
import { controlsOf, isButton, isCheckable } from "./forms.ts";
import {
  isDisabled,
  isMultiple,
  isNumeric,
  isReadOnlyControl,
  numberIn,
  patternOf,
  stepOf,
  type Control,
} from "./validity.ts";

/** The controls that share a name. */
export type FormParameter = [Control, ...Control[]];

const DAY = "[0-9]{4}-(0[1-9]|1[0-2])";
const MINUTE = "([01][0-9]|2[0-3]):[0-5][0-9]";
const DATE_HINT = "Dates MUST be provided in 'YYYY-MM-DD' format.";

function isOffered([first, ...others]: FormParameter): boolean {
  if (others.length > 0) return isCheckable(first) && others.every(({ type }) => type === first.type);
  if (first.type === "hidden") return Boolean(first.getAttribute("toolparamdescription"));
  return !isButton(first) && first.type !== "file";
}

export function parametersOf(form: HTMLFormElement): Map<string, FormParameter> {
  const byName = new Map<string, FormParameter>();
  for (const control of controlsOf(form)) {
    const name = control.name.trim();
    if (!name || isDisabled(control) || isReadOnlyControl(control)) continue;
    const sameName = byName.get(name);
    if (sameName) sameName.push(control);
    else byName.set(name, [control]);
  }
  return new Map([...byName].filter(([, parameter]) => isOffered(parameter)));
}

function textOutsideControls(node: Node): string {
  if (node.nodeType === Node.TEXT_NODE) return node.nodeValue ?? "";
  if (/^(?:SELECT|TEXTAREA|BUTTON|METER|OUTPUT|PROGRESS)$/.test(node.nodeName)) return "";
  return Array.from(node.childNodes, textOutsideControls).join("");
}

let indexed: { labels: NodeList; byTarget: Map<string | null, Element[]> } | undefined;

/** happy-dom gives the same list until the document changes, so the index is made once for all controls. */
function labelsByTarget(): Map<string | null, Element[]> {
  const labels = document.querySelectorAll("label[for]");
  if (indexed?.labels !== labels)
    indexed = { labels, byTarget: Map.groupBy(labels, (label) => label.getAttribute("for") || null) };
  return indexed.byTarget;
}

function labelOf(control: Control): string {
  const around = control.closest("label:not([for])");
  const labels = [...(labelsByTarget().get(control.id) ?? [])];
  if (around?.querySelector("input:not([type=hidden]),select,textarea,button") === control) labels.push(around);
  return labels.map((label) => textOutsideControls(label).trim()).join("; ");
}

function descriptionOf(parameter: FormParameter): string {
  const [first] = parameter;
  if (parameter.length > 1) {
    let fieldset = first.closest("fieldset");
    while (fieldset && !parameter.every((control) => fieldset?.contains(control))) {
      fieldset = fieldset.parentElement?.closest("fieldset") ?? null;
    }
    return fieldset?.getAttribute("toolparamdescription") ?? "";
  }
  const text =
    first.getAttribute("toolparamdescription") || labelOf(first) || first.getAttribute("aria-description") || "";
  if (first.type !== "date") return text;
  return text ? `${text} (${DATE_HINT})` : DATE_HINT;
}

export function choicesOf(parameter: FormParameter): { value: string; title: string | undefined }[] | undefined {
  const [first] = parameter;
  if (first instanceof HTMLSelectElement)
    return Array.from(first.options, ({ value, textContent }) => ({ value, title: textContent }));
  if (first.type !== "radio" && parameter.length === 1) return undefined;
  return parameter.map((control) => ({ value: control.value, title: labelOf(control) || undefined }));
}

export const takesMany = ([first, second]: FormParameter): boolean =>
  first.type === "checkbox" ? second !== undefined : first instanceof HTMLSelectElement && first.multiple;

function secondsPattern(stepSeconds: number): string {
  if (stepSeconds >= 60) return "";
  return stepSeconds >= 1 ? "(:[0-5][0-9])?" : "(:[0-5][0-9](\\.[0-9]{1,3})?)?";
}

function formatOf(control: Control): string | undefined {
  const seconds = secondsPattern(numberIn(control, "step") ?? 60);
  return {
    date: "date",
    time: `^${MINUTE}${seconds}$`,
    "datetime-local": `^${DAY}-[0-9]{2}T${MINUTE}${seconds}$`,
    month: `^${DAY}$`,
    week: "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
    color: "^#[0-9a-zA-Z]{6}$",
  }[control.type];
}

function valueSchema(parameter: FormParameter): JsonObject {
  const [control] = parameter;
  const choices = choicesOf(parameter);
  if (choices) {
    const anyOf = choices.map(({ value, title }) => ({ type: "string", const: value, title }));
    const one = { type: "string", anyOf, enum: choices.map(({ value }) => value) };
    return takesMany(parameter) ? { type: "array", items: one, uniqueItems: true } : one;
  }
  if (control.type === "checkbox") return { type: "boolean" };
  const pattern = patternOf(control) && control.getAttribute("pattern");
  const format = formatOf(control);
  if (!isNumeric(control)) return format ? { type: "string", format } : { type: "string", pattern };
  const isRange = control.type === "range";
  const steps = stepOf(control);
  return {
    type: "number",
    minimum: numberIn(control, "min") ?? (isRange ? 0 : undefined),
    maximum: numberIn(control, "max") ?? (isRange ? 100 : undefined),
    multipleOf: steps && isMultiple(steps.base, steps.step) ? steps.step : undefined,
    pattern: isRange ? undefined : pattern,
  };
}

export function schemaOf(form: HTMLFormElement): JsonObject {
  const parameters = [...parametersOf(form)];
  return {
    type: "object",
    properties: Object.fromEntries(
      parameters.map(([name, controls]) => [
        name,
        { ...valueSchema(controls), description: descriptionOf(controls) || undefined },
      ]),
    ),
    required: parameters.filter(([, controls]) => controls.some(({ required }) => required)).map(([name]) => name),
  };
}
