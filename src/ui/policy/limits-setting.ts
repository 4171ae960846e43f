import { computed, signal } from "@preact/signals-core";
import { resolveRateLimit, type RateLimit } from "../../bridge/policy.ts";
import { errorNotice, labelled } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { PolicyScope } from "./scope.ts";
import { holdsTyped } from "./unsaved.ts";

interface NumberField {
  label: string;
  value: () => number | undefined;
  onChange: (value: number | undefined) => void;
  /** What it takes, for a number that it refuses. */
  advice: string;
  props: Record<string, unknown>;
}

/** Empty means unset. A number that the browser finds wrong is not saved, and the field says so. */
function numberField({ label, value, onChange, advice, props }: NumberField): [field: HTMLElement, error: HTMLElement] {
  const error = signal("");
  let isEdited = false;
  function save(): string | undefined {
    if (!isEdited) return undefined;
    error.value = input.validity.valid ? "" : `Not saved: ${label} must be ${advice}`;
    if (error.peek()) return error.peek();
    isEdited = false;
    onChange(input.value === "" ? undefined : input.valueAsNumber);
    return undefined;
  }
  const input = el("input", {
    type: "number",
    ...props,
    // Written only when it changes, so that saving one field never wipes what is being typed in the next.
    value: computed(() => String(value() ?? "")),
    "aria-invalid": () => error.value !== "",
    oninput() {
      isEdited = true;
      // Not on leaving the field, when it would move the button that is being pressed.
      error.value = "";
    },
    onchange: save,
  });
  return [labelled(label, holdsTyped(input, save)), errorNotice(error)];
}

export function limitsSetting({ toolName, get, set }: PolicyScope): HTMLElement {
  const rateField = (
    key: keyof RateLimit,
    label: string,
    least: string,
    props: Record<string, unknown>,
  ): NumberField => ({
    label,
    value: () => get("rateLimit")?.[key],
    onChange(value) {
      const limit = { ...get("rateLimit"), [key]: value };
      set("rateLimit", (limit.perSecond ?? limit.burst) === undefined ? undefined : limit);
    },
    advice: `${least}. To stop all calls, set Consent to Block.`,
    props: {
      ...props,
      placeholder: () =>
        toolName && !get("rateLimit") ? "The server's limit" : String(resolveRateLimit(get("rateLimit"))[key]),
    },
  });
  const fields = [
    rateField("perSecond", "Calls a second", "0.001 or more", { min: 0.001, step: "any" }),
    rateField("burst", "Burst", "a whole number, 1 or more", { min: 1 }),
    {
      label: "Longest result, in characters",
      value: () => get("maxResultChars"),
      onChange: (chars?: number) => set("maxResultChars", chars),
      advice: "a whole number, 1 or more. For no limit, leave it empty.",
      props: { min: 1, placeholder: toolName ? "The server's limit" : "No limit" },
    },
  ].map(numberField);
  return el(
    "div",
    { class: "stack tight" },
    el(
      "div",
      { class: "fields" },
      fields.map(([field]) => field),
    ),
    fields.map(([, error]) => error),
  );
}
