// A server's suggestions for an argument, under its field.
import { signal } from "@preact/signals-core";
import { sleep } from "../../base/async.ts";
import { clip } from "../../base/text.ts";
import { complete, type CompletionTarget } from "../../mcp/operations.ts";
import type { FormOptions } from "../form/form.ts";
import { button } from "../kit/controls.ts";
import { el, onCleanup, when } from "../kit/dom.ts";
import { onSignInChange } from "../sign-in/on-change.ts";
import type { Bench } from "./bench.ts";
import { withoutSecrets } from "./desk.ts";

const PAUSE_MS = 120;
const SHOWN = 20;

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** Down leads from the field's last line into its suggestions. Escape, or going back past the first, leads out. */
function followArrows(control: HTMLElement, list: HTMLElement): void {
  control.addEventListener("keydown", (event) => {
    const { value, selectionEnd } = control as HTMLTextAreaElement;
    const first = list.querySelector("button");
    if (event.key !== "ArrowDown" || event.shiftKey || event.isComposing || !first) return;
    if (value.includes("\n", selectionEnd)) return;
    event.preventDefault();
    first.focus();
  });
  list.addEventListener("keydown", (event) => {
    const stops: EventTarget[] = [control, ...list.querySelectorAll("button")];
    const step = STEPS[event.key];
    if (event.altKey || (!step && event.key !== "Escape")) return;
    event.preventDefault();
    (stops[step ? stops.indexOf(event.target!) + step : 0] as HTMLElement | undefined)?.focus();
  });
}

export function suggestions(bench: Bench, ref: CompletionTarget): FormOptions["below"] {
  return (slot, control, whole) => {
    // A secret goes to the server when the person sends it, and not a letter at a time before.
    if (slot.scope().isSecret) return null;
    const values = signal<string[]>([]);
    let asking = new AbortController();
    const name = String(slot.path()[0]);
    async function ask(): Promise<void> {
      asking.abort();
      asking = new AbortController();
      const superseded = asking.signal;
      await sleep(PAUSE_MS, superseded);
      const others = Object.entries(withoutSecrets(bench, whole)).filter(
        (entry): entry is [string, string] => entry[0] !== name && typeof entry[1] === "string",
      );
      const value = typeof slot.value.value === "string" ? slot.value.value : "";
      const found = await complete(
        bench.server.connection,
        ref,
        { name, value },
        Object.fromEntries(others),
        superseded,
      );
      const focused = [...list.querySelectorAll("button")].findIndex((one) => one === document.activeElement);
      const before = values.value[focused];
      values.value = [...new Set(found)];
      if (before === undefined) return;
      const buttons = list.querySelectorAll("button");
      (buttons[values.value.indexOf(before)] ?? buttons[0] ?? control).focus();
    }
    // The field works without suggestions, and the wire log shows why there are none.
    for (const type of ["focus", "input"]) control.addEventListener(type, () => void ask().catch(() => {}));
    onCleanup(() => asking.abort());
    onSignInChange(bench.server.auth, () => {
      asking.abort();
      values.value = [];
    });
    const choice = (value: string): HTMLElement =>
      button(clip(value, 60), () => slot.set(value), {
        class: "small",
        "aria-pressed": () => slot.value.value === value,
      });
    const list = when(
      () => values.value.length > 0 && values.value,
      (all) =>
        el(
          "div",
          { class: "row suggestions", role: "group", "aria-label": `Suggestions for ${name}` },
          all.slice(0, SHOWN).map(choice),
          all.length > SHOWN && el("small", {}, `Type to narrow down ${all.length - SHOWN} more.`),
        ),
    );
    followArrows(control, list);
    return list;
  };
}
