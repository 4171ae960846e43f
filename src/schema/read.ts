// Finding one's way around a JSON Schema. Nothing here fetches, and every walk ends on a cycle.
import { isRecord, valueAt, type JsonObject } from "../base/json.ts";

export function pointerKeys(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** What a `$ref` names within its own document, if anything. */
export function resolveRef(ref: unknown, root: JsonObject): unknown {
  if (typeof ref !== "string") return undefined;
  const local = typeof root.$id === "string" && ref.startsWith(`${root.$id}#`) ? ref.slice(root.$id.length) : ref;
  if (local !== "#" && !local.startsWith("#/")) {
    const defined = [root.definitions, root.$defs].filter(isRecord).flatMap((group) => Object.values(group));
    return [root, ...defined].filter(isRecord).find(({ $id, $anchor }) => $id === ref || $anchor === ref.slice(1));
  }
  try {
    return valueAt(root, pointerKeys(decodeURIComponent(local)));
  } catch {
    return undefined;
  }
}

/** The schemas that describe the same value as this one: itself, what its `$ref` names, and its branches. */
export function alternatives(schema: unknown, root: JsonObject, seen = new Set<unknown>()): JsonObject[] {
  if (!isRecord(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const related = [resolveRef(schema.$ref, root), schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [schema, ...related.flatMap((other) => alternatives(other, root, seen))];
}

/** The schemas that describe a property, or an item, of the value that these describe. */
export function childSchemas(parents: JsonObject[], key: string | number, root: JsonObject): JsonObject[] {
  const seen = new Set<unknown>();
  return parents.flatMap((parent) =>
    alternatives(typeof key === "number" ? parent.items : valueAt(parent, ["properties", key]), root, seen),
  );
}
