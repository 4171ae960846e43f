import { signal } from "@preact/signals-core";
import { stringifyJson, tryParseJson, valueAt } from "../../base/json.ts";
import { argumentSchemas } from "../../schema/arguments.ts";
import { whyUnfillable } from "../../schema/fillable.ts";
import { typesOf } from "../../schema/flatten.ts";
import { alternatives } from "../../schema/read.ts";
import { looksSecret, MASK } from "../../secrets/names.ts";
import type { Fill } from "../../bridge/policy.ts";
import { select, textInput } from "../kit/controls.ts";
import { ruleList } from "./rule-list.ts";
import type { PolicyScope } from "./scope.ts";

const SOURCES = [
  ["value", "a constant"],
  ["locale", "the browser's language"],
  ["timeZone", "the time zone"],
] as const;

function describe(name: string, fill: Fill): string {
  if ("from" in fill) return SOURCES.find(([from]) => from === fill.from)?.[1] ?? fill.from;
  return looksSecret(name) ? MASK : stringifyJson(valueAt(fill, ["value"]));
}

export function enrichSetting({ tools, toolName, get, set }: PolicyScope): HTMLElement {
  const [name, text] = [signal(""), signal("")];
  const source = signal<(typeof SOURCES)[number][0]>("value");

  /** `42` is a number unless the argument is a string, as a postcode is. */
  function readConstant(argument: string): unknown {
    const schemas = tools().flatMap(({ original: { inputSchema } }) =>
      alternatives(argumentSchemas(argument, inputSchema), inputSchema),
    );
    const parsed = tryParseJson(text.peek());
    const wantsText = schemas.flatMap(typesOf).includes("string");
    return parsed === undefined || (wantsText && typeof parsed !== "string") ? text.peek() : parsed;
  }

  /** A server's fill goes only to the tools that declare the argument. */
  function faultOf(argument: string): string | undefined {
    const schemas = tools().map(({ original }) => original.inputSchema);
    if (toolName || schemas.length === 0) return whyUnfillable(argument, schemas[0] ?? {});
    if (schemas.some((schema) => argumentSchemas(argument, schema).length > 0)) return undefined;
    return whyUnfillable(argument, {}) ?? `none of its tools takes "${argument}"`;
  }

  function add(): void {
    const argument = name.peek().trim();
    const from = source.peek();
    if (!argument) throw new Error("name the argument to fill");
    const fault = faultOf(argument);
    if (fault) throw new Error(fault);
    set("enrich", { ...get("enrich"), [argument]: from === "value" ? { value: readConstant(argument) } : { from } });
    name.value = text.value = "";
  }

  function remove(argument: string): void {
    const rest = Object.entries(get("enrich") ?? {}).filter(([other]) => other !== argument);
    set("enrich", rest.length > 0 ? Object.fromEntries(rest) : undefined);
  }

  return ruleList({
    title: "Filled-in arguments",
    hint: "Agents neither see nor override these. You see them when a call asks. Constants are saved in this browser.",
    entries: () =>
      Object.entries(get("enrich") ?? {}).map(([argument, fill]) => ({
        label: argument,
        value: [describe(argument, fill), faultOf(argument)].filter(Boolean).join(", but "),
        remove: () => remove(argument),
      })),
    fields: [
      textInput(name, { "aria-label": "Argument to fill", placeholder: "Argument" }),
      select(SOURCES, source, (value) => (source.value = value), { "aria-label": "Fill it with" }),
      textInput(text, {
        "aria-label": "Constant",
        placeholder: "Text or JSON",
        hidden: () => source.value !== "value",
      }),
    ],
    addLabel: "Add fill",
    isPending: () => name.value.trim() !== "",
    add,
  });
}
