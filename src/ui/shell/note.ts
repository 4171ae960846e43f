import { button } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";

/** Tells the person of something that Gangway did by itself, until they dismiss it. */
export function showNote(text: string): void {
  const note: HTMLElement = el(
    "div",
    { class: "banner accent", role: "status" },
    el("span", { class: "grow" }, text),
    button("Dismiss", () => note.remove(), { class: "small" }),
  );
  document.querySelector("main")?.prepend(note);
}
