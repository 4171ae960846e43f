import { computed } from "@preact/signals-core";
import { resolveRateLimit, type RateLimit } from "../../bridge/policy.ts";
import { labelled } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { PolicyScope } from "./scope.ts";

/** Empty means unset. A number that the browser finds wrong is reported there, and not saved. */
function numberField(
  value: () => number | undefined,
  onChange: (value: number | undefined) => void,
  props: Record<string, unknown>,
): HTMLElement {
  // Written only when it changes, so that saving one field never wipes what is being typed in the next.
  const text = computed(() => String(value() ?? ""));
  return el("input", {
    type: "number",
    ...props,
    value: text,
    onchange: ({ currentTarget: input }) =>
      input.reportValidity() && onChange(input.value === "" ? undefined : input.valueAsNumber),
  });
}

export function limitsSetting({ toolName, get, set }: PolicyScope): HTMLElement {
  function rateField(key: keyof RateLimit, props: Record<string, unknown>): HTMLElement {
    const onChange = (value?: number): void => {
      const limit = { ...get("rateLimit"), [key]: value };
      set("rateLimit", (limit.perSecond ?? limit.burst) === undefined ? undefined : limit);
    };
    const placeholder = (): string =>
      toolName && !get("rateLimit") ? "The server's limit" : String(resolveRateLimit(get("rateLimit"))[key]);
    return numberField(() => get("rateLimit")?.[key], onChange, { ...props, placeholder });
  }
  return el(
    "div",
    { class: "fields" },
    labelled("Calls a second", rateField("perSecond", { min: 0.001, step: "any" })),
    labelled("Burst", rateField("burst", { min: 1 })),
    labelled(
      "Longest result, in characters",
      numberField(
        () => get("maxResultChars"),
        (chars) => set("maxResultChars", chars),
        { min: 1, placeholder: toolName ? "The server's limit" : "No limit" },
      ),
    ),
  );
}
