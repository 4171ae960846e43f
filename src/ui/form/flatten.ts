// Folds `$ref`, `allOf` and nested unions into plain schemas. It never fetches, and it ends on any cycle.
import { resolveRef } from "../../schema/read.ts";
import { isRecord, type JsonObject } from "../../base/json.ts";

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asRecord = (value: unknown): JsonObject => (isRecord(value) ? value : {});

const MAX_DEPTH = 50;

/** Both schemas as one. Where they disagree the second wins: a form only guides, and the validator judges. */
function merge(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first, ...second };
  if (first.required && second.required) merged.required = [...asList(first.required), ...asList(second.required)];
  if (isRecord(first.properties) && isRecord(second.properties)) {
    const properties = new Map(Object.entries(first.properties));
    for (const [name, schema] of Object.entries(second.properties)) {
      properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
    }
    merged.properties = Object.fromEntries(properties);
  }
  return merged;
}

export function flatten(schema: unknown, root: JsonObject, seen = new Set<unknown>(), depth = 0): JsonObject {
  if (!isRecord(schema) || seen.has(schema) || depth > MAX_DEPTH) return {};
  seen.add(schema);
  const { $ref, allOf, ...own } = schema;
  const parts = [resolveRef($ref, root), ...asList(allOf)].map((part) => flatten(part, root, seen, depth + 1));
  return [...parts, own].reduce(merge);
}

/** A branch that says only which properties go together is a rule, not another kind of value. */
const DESCRIBING_KEYWORDS = ["type", "properties", "items", "enum", "const", "anyOf", "oneOf", "additionalProperties"];

/** The schemas that a value may follow, one for each branch and each listed type. The first is usually the only one. */
export function alternatives(schema: JsonObject, root: JsonObject, seen = new Set<unknown>(), depth = 0): JsonObject[] {
  const { oneOf, anyOf, ...shared } = schema;
  const branches = asList(oneOf ?? anyOf).filter((branch) => !seen.has(branch) && seen.add(branch));
  const flat = depth > MAX_DEPTH ? [] : branches.map((branch) => flatten(branch, root));
  if (flat.some((branch) => DESCRIBING_KEYWORDS.some((keyword) => keyword in branch))) {
    const { title: _title, description: _description, ...inherited } = shared;
    return flat.flatMap((branch) => alternatives(merge(inherited, branch), root, seen, depth + 1));
  }
  if (depth > 0 && asList(oneOf ?? anyOf).length > 0 && branches.length === 0) return [];
  const listsValues = "enum" in shared || "const" in shared;
  return Array.isArray(shared.type) && !listsValues
    ? shared.type.map((type: unknown) => ({ ...shared, type }))
    : [shared];
}
