import { signal } from "@preact/signals-core";
import { messageOf } from "../../base/errors.ts";
import { errorNotice } from "../kit/controls.ts";
import { el, type Child } from "../kit/dom.ts";

/** A form that says that it was saved, or why it was not. */
export function saveForm(label: string, save: () => void, fields: Child, ...actions: Child[]): HTMLElement {
  const error = signal("");
  const status = signal("");
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    try {
      save();
      error.value = "";
      status.value = "Saved";
    } catch (caught) {
      error.value = messageOf(caught);
    }
  };
  return el(
    "form",
    { class: "stack auth-form", onsubmit, oninput: () => (status.value = "") },
    fields,
    errorNotice(error),
    el("div", { class: "row" }, el("button", {}, label), actions, el("small", { role: "status" }, status)),
  );
}
