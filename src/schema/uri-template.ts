// A resource's URI template: https://www.rfc-editor.org/rfc/rfc6570
import { parseTemplate } from "url-template";
import { mapStrings, type JsonObject } from "../base/json.ts";

export interface TemplateVariable {
  name: string;
  /** It may be a list, as in `{/path*}`. */
  exploded: boolean;
  required: boolean;
}

/**
 * Each variable once, in order. The RFC lets any of them be undefined (section 3.2.1). Most operators then drop their
 * own separator too, but `{name}` and `{+name}` have none and would leave a hole, so those count as required.
 */
export function templateVariables(template: string): TemplateVariable[] {
  const variables = new Map<string, TemplateVariable>();
  for (const [, operator, list = ""] of template.matchAll(/\{([+#./;?&]?)([^{}]+)\}/g)) {
    const leavesHole = operator === "" || operator === "+";
    for (const written of list.split(",")) {
      const name = written.replace(/[*:].*/, "");
      const required = leavesHole || variables.get(name)?.required === true;
      variables.set(name, { name, exploded: written.endsWith("*"), required });
    }
  }
  return [...variables.values()];
}

/** A template's variables as a schema for a form. */
export function templateSchema(template: string): JsonObject {
  const variables = templateVariables(template);
  const text = { type: "string" };
  const textOrList = { anyOf: [text, { type: "array", items: text }] };
  return {
    type: "object",
    properties: Object.fromEntries(variables.map(({ name, exploded }) => [name, exploded ? textOrList : text])),
    required: variables.filter(({ required }) => required).map(({ name }) => name),
  };
}

export function expandTemplate(template: string, values: JsonObject): string {
  // A lone surrogate cannot be percent-encoded.
  const wellFormed = mapStrings(values, (text) => text.toWellFormed());
  // With no prototype, a variable named `constructor` is undefined until it is set.
  const context = Object.assign(Object.create(null) as Record<string, string>, wellFormed);
  return parseTemplate(template.toWellFormed()).expand(context);
}
