// Any value as JSON text, in step with the form.
import { batch, signal, untracked } from "@preact/signals-core";
import { isRecord, stringifyJson } from "../../base/json.ts";
import { placeholderFor } from "../../schema/form/labels.ts";
import { mapSecrets } from "../../secrets/fields.ts";
import { StandIns } from "../../secrets/stand-ins.ts";
import { button } from "../kit/controls.ts";
import { el, uniqueId, watch, when } from "../kit/dom.ts";
import { readJsonText } from "../../schema/form/json-text.ts";
import type { FieldParts } from "./slot.ts";

export function jsonEditor({ form, slot, shape, attributes, revealed }: FieldParts): HTMLElement {
  const errorId = uniqueId("json-error");
  const error = signal("");
  let masks = new StandIns();
  /** The value that the text stands for, and whether its secrets were hidden. */
  let shown: { value: unknown; hidden: boolean } | undefined;

  function show(): void {
    shown = { value: slot.value.value, hidden: !revealed() };
    masks = new StandIns();
    const value = shown.hidden ? mapSecrets(shown.value, slot.scope(), masks.hide) : shown.value;
    editor.value = value === undefined ? "" : stringifyJson(value, 2);
    error.value = "";
  }

  function read(): void {
    const result = readJsonText(editor.value);
    if ("error" in result) {
      error.value = result.error;
      return;
    }
    const isWholeForm = slot.path().length === 0;
    if (isWholeForm && result.value !== undefined && !isRecord(result.value)) {
      error.value = "This must be a JSON object, in { }.";
      return;
    }
    error.value = "";
    batch(() => {
      slot.set(masks.restore(result.value));
      shown = { value: slot.value.value, hidden: !revealed() };
    });
  }

  const editor = el("textarea", {
    ...attributes,
    class: "mono json-editor",
    rows: 1,
    spellcheck: "false",
    autocapitalize: "off",
    placeholder:
      placeholderFor(shape, undefined) || (shape.kind === "json" && shape.freeForm ? '{ "key": "value" }' : "JSON"),
    "aria-errormessage": () => (error.value ? errorId : undefined),
    "aria-invalid": () => error.value !== "" || (attributes["aria-invalid"] as (() => boolean) | undefined)?.(),
    oninput: read,
  });
  watch(() => {
    const value = slot.value.value;
    const hidden = !revealed();
    if (!shown || shown.value !== value || shown.hidden !== hidden) untracked(show);
  });
  watch(() => {
    if (!error.value) return undefined;
    form.unparsed.value = new Set([...form.unparsed.peek(), editor]);
    return () => (form.unparsed.value = new Set([...form.unparsed.peek()].filter((other) => other !== editor)));
  });
  return el(
    "div",
    { class: "field-control" },
    editor,
    when(
      () => error.value !== "",
      () =>
        el(
          "div",
          { class: "row" },
          el("p", { class: "field-error grow", id: errorId, role: "status" }, error),
          button("Back to the last valid JSON", show, { class: "small quiet" }),
        ),
    ),
  );
}
