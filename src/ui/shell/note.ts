import type { App } from "../../app/app.ts";
import type { Tell } from "../../app/succession.ts";
import { button } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";
import { policyButton } from "../policy/policy-button.ts";

/** Tells the person of something that Gangway did by itself, until they dismiss it. */
export function showNote(text: string, action?: Child): void {
  const note: HTMLElement = el(
    "div",
    { class: "banner accent", role: "status" },
    el("span", { class: "grow" }, text),
    action,
    button("Dismiss", () => note.remove(), { class: "small" }),
  );
  document.querySelector("main")?.prepend(note);
}

/** Tells of restrictions that a server took over, with the way to its policy. */
export function successionNotes(app: App): Tell {
  return (text, successor) =>
    showNote(
      text,
      swap(successor, (source) => source && policyButton(app, { source }, "Show policy")),
    );
}
