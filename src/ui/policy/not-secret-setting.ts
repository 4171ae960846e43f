// Fields, and parts of a server's address, that only look like secrets.
import { signal } from "@preact/signals-core";
import { textInput } from "../kit/controls.ts";
import { ruleList } from "./rule-list.ts";
import type { PolicyScope } from "./scope.ts";

export function notSecretSetting({ get, set }: PolicyScope): HTMLElement {
  const typed = signal("");
  const names = (): string[] => get("notSecret") ?? [];
  function add(): void {
    const name = typed.peek().trim();
    if (!name) throw new Error("name the field");
    set("notSecret", [...new Set([...names(), name])]);
    typed.value = "";
  }
  return ruleList({
    title: "Not secrets",
    hint: "A field named like a secret, such as token, is left out of history and logs. Name those that are safe to keep.",
    entries: () =>
      names().map((name, index) => ({
        label: /^[?/]/.test(name) ? "address part" : "field",
        value: name,
        remove: () => set("notSecret", names().toSpliced(index, 1)),
      })),
    fields: textInput(typed, { class: "mono", "aria-label": "Field that is not a secret", placeholder: "Field name" }),
    addLabel: "Add field",
    isPending: () => typed.value.trim() !== "",
    add,
  });
}
