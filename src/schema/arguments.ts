// A tool's arguments by name, as a policy gives them: dots lead into nested objects.
import { isRecord, stringifyJson, valueAt, type JsonObject } from "../base/json.ts";
import { alternatives, BRANCH_KEYWORDS, DEPENDENT_KEYWORDS, referredTo } from "./read.ts";

/** Definitions that share definitions could otherwise be copied in without end. */
const MAX_COPIES = 100;

/** The schemas that declare the property at this path by name. A schema for any other key does not count. */
function declaredAt(path: string[], root: JsonObject): unknown[] {
  let schemas: unknown[] = [root];
  for (const key of path) {
    schemas = alternatives(schemas, root).flatMap((parent) => valueAt(parent, ["properties", key]) ?? []);
  }
  return schemas;
}

/** A name that the schema has as it stands is one key, dots and all. */
export function argumentPath(name: string, inputSchema: JsonObject): string[] {
  return declaredAt([name], inputSchema).length > 0 ? [name] : name.split(".");
}

/** What an input schema says of an argument. It is empty where the tool declares none of that name. */
export function argumentSchemas(name: string, inputSchema: JsonObject): unknown[] {
  return declaredAt(argumentPath(name, inputSchema), inputSchema);
}

function withoutArgument(root: JsonObject, name: string): JsonObject {
  let copies = 0;

  function without(schema: unknown, path: string[], followed: unknown[] = []): unknown {
    if (Array.isArray(schema)) return schema.map((branch) => without(branch, path, followed));
    if (!isRecord(schema)) return schema;

    // What a reference names is copied in, since other arguments may share it and must keep the property.
    const target = referredTo(schema, root);
    if (isRecord(target) && !followed.includes(target) && copies++ < MAX_COPIES) {
      const { $ref: _ref, ...own } = schema;
      const hasOwnRules = own.properties || own.required;
      const inlined = hasOwnRules ? { ...own, allOf: [target, own.allOf ?? []].flat() } : { ...target, ...own };
      return without(inlined, path, [...followed, target]);
    }

    const copy = { ...schema };
    for (const [keyword, value] of Object.entries(schema)) {
      if (BRANCH_KEYWORDS.includes(keyword)) copy[keyword] = without(value, path, followed);
      if (DEPENDENT_KEYWORDS.includes(keyword) && isRecord(value)) {
        copy[keyword] = Object.fromEntries(
          Object.entries(value).map(([key, branch]) => [key, without(branch, path, followed)]),
        );
      }
    }
    const [key = "", ...rest] = path;
    if (isRecord(copy.properties) && Object.hasOwn(copy.properties, key)) {
      const { [key]: child, ...others } = copy.properties;
      copy.properties = rest.length === 0 ? others : { ...copy.properties, [key]: without(child, rest) };
    }
    if (rest.length === 0 && Array.isArray(copy.required)) copy.required = copy.required.filter((each) => each !== key);
    return copy;
  }
  return without(root, argumentPath(name, root)) as JsonObject;
}

/** A tool's definition without the arguments that the page fills in. */
export function hideArguments<T extends { inputSchema: JsonObject }>(tool: T, names: string[]): T {
  if (names.length === 0) return tool;
  const inputSchema = names.reduce(withoutArgument, tool.inputSchema);
  // A definition that was copied in everywhere would still show what was taken out.
  const before = stringifyJson(tool.inputSchema);
  const after = stringifyJson(inputSchema);
  for (const group of ["$defs", "definitions"]) {
    const defined = inputSchema[group];
    if (!isRecord(defined)) continue;
    const isOrphan = (name: string): boolean =>
      before.includes(`/${group}/${name}"`) && !after.includes(`/${group}/${name}`);
    inputSchema[group] = Object.fromEntries(Object.entries(defined).filter(([name]) => !isOrphan(name)));
  }
  return { ...tool, inputSchema };
}
