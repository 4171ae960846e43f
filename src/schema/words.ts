// What a schema says in words, for a search index.
import { asRecord, type JsonObject } from "../base/json.ts";
import { listedValues } from "./flatten.ts";
import { alternatives, itemSchema, undeclaredSchemas } from "./read.ts";

const MAX_SCHEMAS = 500;

/** `names` holds the properties' names and their choices. Both lists start with the outermost properties. */
export function schemaWords(root: JsonObject): { names: string[]; descriptions: string[] } {
  const found = new Set(alternatives(root, root));
  for (const schema of found) {
    if (found.size >= MAX_SCHEMAS) break;
    const properties = Object.values(asRecord(schema.properties));
    const children = [...properties, itemSchema(schema, 0), ...undeclaredSchemas(schema)];
    for (const child of alternatives(children, root)) found.add(child);
  }
  const schemas = [...found].slice(0, MAX_SCHEMAS);
  const names = schemas.flatMap((schema) => [...listedValues(schema), ...Object.keys(asRecord(schema.properties))]);
  return {
    names: names.filter((name) => typeof name === "string"),
    descriptions: schemas.map(({ description }) => description).filter((text) => typeof text === "string"),
  };
}
