import { asRecord, type JsonObject } from "../base/json.ts";
import { clip } from "../base/text.ts";
import { argumentPath } from "./arguments.ts";
import { typesOf } from "./flatten.ts";
import { alternatives, childSchemas, undeclaredSchemas } from "./read.ts";

const IN_A_LIST = "a fill cannot reach into a list";

/** Why filling in an argument of this name cannot work, if it cannot. */
export function whyUnfillable(name: string, inputSchema: JsonObject): string | undefined {
  const path = argumentPath(name, inputSchema);
  let parents = alternatives(inputSchema, inputSchema);
  for (const [depth, key] of path.entries()) {
    const owner = depth === 0 ? "the tool" : `"${path.slice(0, depth).join(".")}"`;
    const declared = [...new Set(parents.flatMap(({ properties }) => Object.keys(asRecord(properties))))];
    if (!declared.includes(key)) {
      const types = parents.filter(({ type }) => type).flatMap(typesOf);
      const takesOthers = declared.length === 0 || parents.flatMap(undeclaredSchemas).some(Boolean);
      const isClosed = parents.some(({ additionalProperties }) => additionalProperties === false);
      if (key === "") return `"${name}" has an empty part`;
      if (/[[\]*]/.test(key)) return IN_A_LIST;
      if (types.length > 0 && !types.includes("object"))
        return types.includes("array") ? IN_A_LIST : `${owner} is not an object`;
      if (!takesOthers) return `${owner} takes no "${key}". It takes ${clip(declared.join(", "), 200)}`;
      if (isClosed && declared.length === 0) return `${owner} takes no "${key}"`;
    }
    parents = childSchemas(parents, key, inputSchema);
  }
  return undefined;
}
