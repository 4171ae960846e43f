// Reads a JSON Schema into the kind of field that suits it. Children are read on demand, so recursion costs nothing.
import { canonicalJson, isRecord, type JsonObject } from "../../base/json.ts";
import { alternatives, asList, asRecord, flatten } from "./flatten.ts";

export interface Choice {
  value: unknown;
  title?: string;
}

export interface Property {
  required: boolean;
  shape: () => Shape;
}

type Kind =
  | { kind: "text" }
  | { kind: "number"; integer: boolean }
  | { kind: "choice"; choices: Choice[] }
  | { kind: "checklist"; choices: Choice[] }
  | { kind: "list"; item: (index: number) => Shape }
  /** `open` says that the schema invites keys of the person's own. */
  | { kind: "object"; properties: Map<string, Property>; rest: () => Shape; open: boolean }
  | { kind: "union"; variants: Shape[] }
  | { kind: "json"; freeForm: boolean };

export type Shape = Kind & { schema: JsonObject; nullable: boolean };
export type ShapeOf<K extends Shape["kind"]> = Extract<Shape, { kind: K }>;

const MAX_CHECKLIST = 40;

/** Names that servers borrow from their own language. */
const TYPE_ALIASES = new Map(
  Object.entries({ str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object" }),
);

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

function typeOf(schema: JsonObject): unknown {
  if (typeof schema.type === "string") return TYPE_ALIASES.get(schema.type) ?? schema.type;
  if (schema.properties || schema.additionalProperties) return "object";
  if (schema.items || schema.prefixItems) return "array";
  return schema.pattern || schema.format || schema.maxLength ? "string" : undefined;
}

function choicesOf(schema: JsonObject): Choice[] | undefined {
  if ("const" in schema) return [{ value: schema.const, title: textOf(schema.title) }];
  const titles = asList(schema.enumNames);
  const listed = asList(schema.enum).map((value, index) => ({ value, title: textOf(titles[index]) }));
  if (listed.length > 0) return listed;
  if (schema.type === "null") return [{ value: null }];
  return typeOf(schema) === "boolean" ? [{ value: true }, { value: false }] : undefined;
}

/** The shape of a whole form. Its root is an object even where the server forgot to say so. */
export function readSchema(root: JsonObject): Shape {
  const known = new Map<unknown, Shape>();

  function read(source: unknown): Shape {
    if (!known.has(source)) known.set(source, readFlat(flatten(source, root)));
    return known.get(source)!;
  }

  function readFlat(schema: JsonObject): Shape {
    const all = alternatives(schema, root).map((branch) => ({ branch, choices: choicesOf(branch) }));
    const listed = all.flatMap(({ choices }) => choices ?? []);
    const nullable = schema.nullable === true || listed.some(({ value }) => value === null);
    const choices = [...new Map(listed.map((choice) => [canonicalJson(choice.value), choice])).values()];
    const variants = all.filter((each) => !each.choices).map(({ branch }) => withSchema(kindOf(branch), branch));
    if (choices.some(({ value }) => value !== null) || (variants.length === 0 && choices.length > 0)) {
      variants.unshift(withSchema({ kind: "choice", choices }, {}));
    }
    const only = variants.length > 1 ? withSchema({ kind: "union", variants }, {}) : variants[0];
    return { ...(only ?? { kind: "json", freeForm: false }), schema: { ...only?.schema, ...schema }, nullable };
  }

  const withSchema = (kind: Kind, schema: JsonObject): Shape => ({ ...kind, schema, nullable: false });

  function kindOf(schema: JsonObject): Kind {
    const type = typeOf(schema);
    if (type === "string") return { kind: "text" };
    if (type === "number" || type === "integer") return { kind: "number", integer: type === "integer" };
    if (type === "array") return arrayKind(schema);
    return type === "object" ? objectKind(schema) : { kind: "json", freeForm: false };
  }

  function arrayKind({ prefixItems, items, additionalItems }: JsonObject): Kind {
    const tuple = asList(prefixItems ?? items);
    const rest = Array.isArray(items) ? additionalItems : items;
    const listed = alternatives(flatten(rest, root), root).map((each) =>
      each.type === "boolean" ? undefined : choicesOf(each),
    );
    const choices = listed.flatMap((each) => each ?? []);
    if (tuple.length === 0 && listed.every(Boolean) && choices.length > 0 && choices.length <= MAX_CHECKLIST) {
      return { kind: "checklist", choices };
    }
    return { kind: "list", item: (index) => read(tuple[index] ?? rest) };
  }

  function objectKind(schema: JsonObject): Kind {
    const required = new Set(asList(schema.required).filter((name) => typeof name === "string"));
    const declared = new Map(Object.entries(asRecord(schema.properties)).filter(([, child]) => child !== false));
    const extra = Object.values(asRecord(schema.patternProperties))[0] ?? schema.additionalProperties;
    const typedRest = isRecord(extra) && Object.keys(extra).length > 0;
    if (declared.size + required.size === 0 && !typedRest && extra !== false) return { kind: "json", freeForm: true };
    const property = (name: string): [string, Property] => [
      name,
      { required: required.has(name), shape: () => read(declared.get(name) ?? extra) },
    ];
    const properties = new Map([...declared.keys(), ...required].map(property));
    return { kind: "object", properties, rest: () => read(extra), open: typedRest || extra === true };
  }

  const shape = readFlat({ ...flatten(root, root), type: "object" });
  if (shape.kind === "object" || shape.kind === "union" || shape.schema.additionalProperties) return shape;
  return withSchema(objectKind({ additionalProperties: false }), shape.schema);
}

/** The shape of what sits under `key` in a value of this shape. */
export function childShape(shape: Shape, key: string | number): Shape | undefined {
  if (shape.kind === "list" && typeof key === "number") return shape.item(key);
  if (shape.kind === "object") return shape.properties.get(String(key))?.shape() ?? shape.rest();
  return undefined;
}

/** A word or two on what a field takes. */
export function typeName(shape: Shape): string {
  switch (shape.kind) {
    case "text":
      return textOf(shape.schema.format) ?? "string";
    case "number":
      return shape.integer ? "integer" : "number";
    case "choice":
      return shape.choices.every(({ value }) => value === null || typeof value === "boolean") ? "boolean" : "choice";
    case "checklist":
    case "list":
      return "array";
    case "object":
      return shape.properties.size === 0 && shape.open ? "map" : "object";
    case "union":
      return [...new Set(shape.variants.map(typeName))].join(" or ");
    case "json":
      return shape.freeForm ? "object" : "any JSON";
  }
}
