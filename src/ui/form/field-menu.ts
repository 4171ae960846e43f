// What can be done to a field besides typing in it.
import { signal } from "@preact/signals-core";
import { button } from "../kit/controls.ts";
import { el, uniqueId, when } from "../kit/dom.ts";

export type MenuAction = readonly [label: string, run: () => void] | false;

/** `actions` is asked each time that the menu opens. */
export function fieldMenu(name: () => string, actions: () => MenuAction[], afterAction: () => void): HTMLElement {
  const open = signal(false);
  const item = (action: MenuAction): HTMLElement | false => {
    if (!action) return false;
    const [label, run] = action;
    return button(label, () => {
      menu.hidePopover();
      run();
      afterAction();
    });
  };
  const menu: HTMLElement = el(
    "div",
    {
      id: uniqueId("menu"),
      class: "field-menu",
      popover: true,
      onbeforetoggle: (event) => (open.value = event.newState === "open"),
    },
    when(
      () => open.value,
      () => actions().map(item),
    ),
  );
  const label = [
    el("span", { "aria-hidden": true }, "⋯"),
    el("span", { class: "visually-hidden" }, "Options for ", name),
  ];
  return el("span", {}, el("button", { type: "button", class: "small quiet", popovertarget: menu.id }, label), menu);
}
