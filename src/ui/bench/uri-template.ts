// A resource template's variables as a schema for a form (RFC 6570).
import { parseTemplate } from "url-template";
import { mapStrings, type JsonObject } from "../../base/json.ts";

export function templateSchema(template: string): JsonObject {
  const variables = [...template.matchAll(/\{([+#./;?&]?)([^{}]+)\}/g)].flatMap(([, operator, list]) =>
    list!.split(",").map((variable) => ({
      name: variable.replace(/[*:].*/, ""),
      exploded: variable.endsWith("*"),
      // These operators bring their own separator, which goes away with a variable that is not set.
      required: operator === "" || operator === "+",
    })),
  );
  const text = { type: "string" };
  return {
    type: "object",
    properties: Object.fromEntries(
      variables.map(({ name, exploded }) => [
        name,
        exploded ? { anyOf: [text, { type: "array", items: text }] } : text,
      ]),
    ),
    required: [...new Set(variables.filter(({ required }) => required).map(({ name }) => name))],
  };
}

export function expandTemplate(template: string, values: JsonObject): string {
  const context = Object.assign(
    Object.create(null) as object,
    mapStrings(values, (text) => text.toWellFormed()),
  );
  return parseTemplate(template.toWellFormed()).expand(context as Record<string, string>);
}
