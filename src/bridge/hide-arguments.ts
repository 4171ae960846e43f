// A definition without the arguments that the page fills in.
import { resolveRef } from "../schema/read.ts";
import { isRecord, stringifyJson, type JsonObject } from "../base/json.ts";
import type { Tool } from "../base/protocol.ts";
import { argumentPath } from "./policy.ts";

/** What a `$ref` on the way names is copied in, since other arguments may share it and must keep the property. */
function without(schema: unknown, path: string[], root: JsonObject, followed = new Set<unknown>()): unknown {
  const [key = "", ...rest] = path;
  if (!isRecord(schema)) return schema;
  const { $ref, ...copy } = schema;
  const target = resolveRef($ref, root);
  if (isRecord(target) && !followed.has(target)) {
    const merged = copy.properties
      ? { ...copy, allOf: [target, ...[copy.allOf ?? []].flat()] }
      : { ...target, ...copy };
    return without(merged, path, root, followed.add(target));
  }
  for (const keyword of ["allOf", "anyOf", "oneOf"]) {
    const branches = copy[keyword];
    if (Array.isArray(branches)) copy[keyword] = branches.map((branch) => without(branch, path, root, followed));
  }
  if (isRecord(copy.properties) && Object.hasOwn(copy.properties, key)) {
    const { [key]: child, ...others } = copy.properties;
    copy.properties = rest.length === 0 ? others : { ...copy.properties, [key]: without(child, rest, root) };
  }
  if (rest.length === 0 && Array.isArray(copy.required)) copy.required = copy.required.filter((name) => name !== key);
  return $ref === undefined ? copy : { $ref, ...copy };
}

export function hideArguments(tool: Tool, names: string[]): Tool {
  if (names.length === 0) return tool;
  const root = tool.inputSchema;
  const inputSchema = names.reduce(
    (schema, name) => without(schema, argumentPath(name, root), root) as JsonObject,
    root,
  );
  // A definition that was copied in everywhere would still show what was taken out.
  const [before, after] = [stringifyJson(root), stringifyJson(inputSchema)];
  for (const group of ["$defs", "definitions"]) {
    const defined = inputSchema[group];
    const isOrphan = (name: string): boolean =>
      before.includes(`/${group}/${name}"`) && !after.includes(`/${group}/${name}`);
    if (isRecord(defined))
      inputSchema[group] = Object.fromEntries(Object.entries(defined).filter(([name]) => !isOrphan(name)));
  }
  return { ...tool, inputSchema };
}
