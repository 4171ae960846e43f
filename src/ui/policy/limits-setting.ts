import { DEFAULT_RATE_LIMIT, type RateLimit } from "../../bridge/policy.ts";
import { labelled } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { Scope } from "./scope.ts";

/** Empty means unset. A number that the browser finds wrong is reported there, and not saved. */
function numberField(
  value: () => number | undefined,
  onChange: (value: number | undefined) => void,
  props: Record<string, unknown>,
): HTMLElement {
  return el("input", {
    type: "number",
    ...props,
    value: () => String(value() ?? ""),
    onchange: ({ currentTarget: input }) =>
      input.reportValidity() && onChange(input.value === "" ? undefined : input.valueAsNumber),
  });
}

export function limitsSetting({ toolName, get, set }: Scope): HTMLElement {
  const unset = (key: keyof RateLimit): string => (toolName ? "The server's limit" : String(DEFAULT_RATE_LIMIT[key]));
  const setRate = (perSecond?: number): void =>
    set(
      "rateLimit",
      perSecond === undefined ? undefined : { perSecond, burst: get("rateLimit")?.burst ?? Math.ceil(perSecond) },
    );
  const setBurst = (burst?: number): void => {
    const perSecond = get("rateLimit")?.perSecond ?? DEFAULT_RATE_LIMIT.perSecond;
    set("rateLimit", { perSecond, burst: burst ?? Math.ceil(perSecond) });
  };
  return el(
    "div",
    { class: "fields" },
    labelled(
      "Calls a second",
      numberField(() => get("rateLimit")?.perSecond, setRate, {
        min: 0.001,
        step: "any",
        placeholder: unset("perSecond"),
      }),
    ),
    labelled(
      "Burst",
      numberField(() => get("rateLimit")?.burst, setBurst, { min: 1, placeholder: unset("burst") }),
    ),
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
