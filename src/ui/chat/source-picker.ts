// Choosing a server's prompt or resource, and filling in what it asks for.
import { computed, signal } from "@preact/signals-core";
import type { Source } from "../../chat/sources.ts";
import { button, emptyState, labelled, textInput } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el, when } from "../kit/dom.ts";
import { pickList, type PickList } from "../kit/pick-list.ts";

export function sourceList(
  label: string,
  sources: () => readonly Source[],
  onPick: (source: Source) => void,
): PickList {
  return pickList({
    label,
    items: sources,
    row: ({ name, description, server }) => [
      el("span", { class: "mono ellipsis" }, name),
      el("span", { class: "grow ellipsis soft" }, description),
      el("small", {}, server),
    ],
    onPick,
  });
}

export function pickResource(sources: () => readonly Source[]): Promise<Source | undefined> {
  return showDialog<Source>({
    title: "Attach a resource",
    body(close) {
      const query = signal("");
      const shown = computed(() => {
        const typed = query.value.trim().toLowerCase();
        return sources().filter((each) =>
          `${each.name} ${each.description} ${each.server}`.toLowerCase().includes(typed),
        );
      });
      const list = sourceList("Resources", () => shown.value, close);
      return [
        textInput(query, { "aria-label": "Find a resource", placeholder: "Name or URI", onkeydown: list.onKey }),
        el(
          "div",
          { class: "chat-picker" },
          list.element,
          when(
            () => shown.value.length === 0,
            () =>
              query.value
                ? emptyState("No match", "Try fewer letters.")
                : emptyState("No resources", "Connect a server that has some."),
          ),
        ),
        dialogActions(button("Cancel", () => close())),
      ];
    },
  });
}

/** Asks for a source's parameters, if it has any. `first` fills in the first of them. */
export async function askValues(
  { name, description, parameters }: Source,
  first = "",
): Promise<Record<string, string> | undefined> {
  if (parameters.length === 0) return {};
  const fields = parameters.map((parameter, at) => ({ ...parameter, value: signal(at === 0 ? first : "") }));
  const filled = (): Record<string, string> =>
    Object.fromEntries(fields.map((field) => [field.name, field.value.peek()]).filter(([, value]) => value));
  return showDialog<Record<string, string>>({
    title: name,
    body: (close) =>
      el(
        "form",
        {
          class: "stack",
          onsubmit(event) {
            event.preventDefault();
            close(filled());
          },
        },
        description && el("p", { class: "soft" }, description),
        fields.map(({ name: label, description: hint, required, value }) =>
          labelled(required ? label : `${label} (optional)`, textInput(value, { required: !!required }), hint),
        ),
        dialogActions(
          button("Cancel", () => close()),
          el("button", { class: "primary" }, "Add to message"),
        ),
      ),
  });
}
