// A prompt's arguments, which MCP gives as a list and not as a schema.
import { valueAt, type JsonObject } from "../base/json.ts";
import type { Prompt } from "../base/protocol.ts";

/** An entry with no name is left out. */
export function promptArguments(prompt: Prompt): NonNullable<Prompt["arguments"]> {
  return Array.isArray(prompt.arguments) ? prompt.arguments.filter((each) => typeof each?.name === "string") : [];
}

/** A prompt's arguments as a schema for a form. */
export function promptSchema(prompt: Prompt): JsonObject {
  const all = promptArguments(prompt);
  const properties = all.map((each) => [
    each.name,
    { type: "string", description: each.description, title: valueAt(each, ["title"]) },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: all.filter(({ required }) => required === true).map(({ name }) => name),
  };
}
