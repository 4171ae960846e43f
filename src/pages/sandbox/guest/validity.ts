// Constraint validation. happy-dom's refuses 0.3 for a step of 0.1, and ignores the bounds of dates.
// https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#constraint-validation
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import { define, defineGetter } from "./define.ts";

export type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/i;

export const isNumeric = ({ type }: Control): boolean => type === "number" || type === "range";

export const isDisabled = (control: Element): boolean =>
  control.hasAttribute("disabled") || control.parentElement?.closest("fieldset[disabled]") instanceof Element;

export const isReadOnlyControl = (control: Control): boolean =>
  control.hasAttribute("readonly") && !/^(?:checkbox|radio|range|color|hidden|select.*)$/.test(control.type);

export function numberIn(control: Element, attribute: string): number | undefined {
  const text = control.getAttribute(attribute);
  return text?.trim() && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** A numeric field's step, and the value that its steps count from. */
export function stepOf(control: Control): { step: number; base: number } | undefined {
  if (control.getAttribute("step")?.toLowerCase() === "any" && control.type !== "range") return undefined;
  const step = numberIn(control, "step") ?? 1;
  return { step: step > 0 ? step : 1, base: numberIn(control, "min") ?? numberIn(control, "value") ?? 0 };
}

export const isMultiple = (value: number, step: number): boolean =>
  Math.abs(value / step - Math.round(value / step)) < 1e-7;

export function patternOf(control: Control): RegExp | undefined {
  const pattern = control.localName === "input" ? control.getAttribute("pattern") : null;
  try {
    return pattern === null ? undefined : new RegExp(`^(?:${new RegExp(pattern, "v").source})$`, "v");
  } catch {
    return undefined;
  }
}

function isMissing(control: Control): boolean {
  if (control.type === "radio") {
    const inputs = [...(control.form ?? document).querySelectorAll("input")];
    const group = inputs.filter(({ type, name }) => type === "radio" && name === control.name);
    return group.some(({ required }) => required) && !group.some(({ checked }) => checked);
  }
  return (
    control.required && (control.type === "checkbox" ? !(control as HTMLInputElement).checked : control.value === "")
  );
}

/** Dates and times are in forms that sort as text. */
function isBeyond(control: Control, bound: "min" | "max"): boolean {
  const limit = control.getAttribute(bound);
  if (!limit || !control.value || !/^(?:number|date|datetime-local|month|week|time)$/.test(control.type)) return false;
  const [low, high] = bound === "min" ? [control.value, limit] : [limit, control.value];
  return isNumeric(control) ? Number(low) < Number(high) : low < high;
}

/** Each check gives its message where it fails. */
const CHECKS: Record<string, (control: Control) => string | false | undefined> = {
  customError: (control) => Reflect.get(control, symbols.validationMessage) as string,
  valueMissing: (control) => isMissing(control) && "Please fill out this field.",
  typeMismatch({ type, value }) {
    if (type === "url") return value && !URL.canParse(value) && "Please enter a URL.";
    return (
      type === "email" &&
      value &&
      !value.split(",").every((part) => EMAIL.test(part.trim())) &&
      "Please enter an email address."
    );
  },
  patternMismatch: (control) =>
    control.value &&
    !isNumeric(control) &&
    patternOf(control)?.test(control.value) === false &&
    "Please match the requested format.",
  rangeUnderflow: (control) =>
    isBeyond(control, "min") && `Value must be greater than or equal to ${control.getAttribute("min")}.`,
  rangeOverflow: (control) =>
    isBeyond(control, "max") && `Value must be less than or equal to ${control.getAttribute("max")}.`,
  stepMismatch(control) {
    const steps = control.type === "number" && control.value ? stepOf(control) : undefined;
    return steps && !isMultiple(Number(control.value) - steps.base, steps.step) && "Please enter a valid value.";
  },
};

function messageFor(control: Control): string {
  if (!control.willValidate) return "";
  const messages = Object.values(CHECKS).map((check) => check(control));
  return messages.find(Boolean) || "";
}

export function installValidity(): void {
  for (const { prototype } of [HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    defineGetter(prototype, "validationMessage", messageFor);
    defineGetter(prototype, "willValidate", (control) => {
      return (
        !isDisabled(control) && !control.hasAttribute("readonly") && !/^(?:hidden|reset|button)$/.test(control.type)
      );
    });
    defineGetter(prototype, "validity", (control) => {
      const failures = Object.entries(CHECKS).map(([name, check]) => [name, Boolean(check(control))] as const);
      const valid = failures.every(([, failed]) => !failed);
      return { ...Object.fromEntries(failures), badInput: false, tooLong: false, tooShort: false, valid };
    });
    define(prototype, {
      checkValidity() {
        if (!messageFor(this)) return true;
        this.dispatchEvent(new Event("invalid", { cancelable: true }));
        return false;
      },
    });
  }
}
