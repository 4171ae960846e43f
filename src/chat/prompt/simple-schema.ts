// Remote schemas, reduced to the keywords that `responseConstraint` and chat endpoints all accept.
// The result may allow more than the original, against which the bridge still checks every call.
import { resolveRef } from "../../schema/read.ts";
import { isRecord, stringifyJson, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { disarm } from "./rules.ts";
import { estimateTokens } from "./tokens.ts";

interface Detail {
  /** How much of each description to keep. With 0, defaults go too. */
  prose: number;
  depth: number;
  requiredOnly?: boolean;
  /** Forbids properties that the schema does not mention, which keeps a small model from inventing them. */
  closed?: boolean;
}

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const FORMATS = ["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"];
/** References can make a small schema unfold without end. Past this many parts, the rest allow anything. */
const MAX_PARTS = 2000;
const MAX_CHOICES = 500;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const recordOf = (value: unknown): JsonObject => (isRecord(value) ? value : {});

function merge(a: JsonObject, b: JsonObject): JsonObject {
  const merged = { ...a, ...b };
  if (a.properties && b.properties) {
    const [first, second] = [recordOf(a.properties), recordOf(b.properties)];
    const shared = Object.keys(second).filter((name) => Object.hasOwn(first, name));
    const both = shared.map((name) => [name, { allOf: [first[name], second[name]] }]);
    merged.properties = { ...first, ...second, ...Object.fromEntries(both) };
  }
  if (a.required && b.required) merged.required = [...listOf(a.required), ...listOf(b.required)];
  return merged;
}

/** Both bounds, where they are small whole numbers that some value can meet. */
function bounds(node: JsonObject, low: string, high: string): JsonObject {
  const usable = [low, high].filter((key) => Number.isInteger(node[key]) && Math.abs(Number(node[key])) <= 1e9);
  return Number(node[low]) > Number(node[high]) ? {} : Object.fromEntries(usable.map((key) => [key, node[key]]));
}

function simplify(root: JsonObject, detail: Detail): JsonObject {
  let parts = 0;

  /** One schema, with `$ref` and `allOf` folded in. */
  function flatten(schema: unknown, hops = 0): JsonObject {
    if (!isRecord(schema) || hops > 8 || ++parts > MAX_PARTS) return {};
    const { $ref, allOf, ...own } = schema;
    const target = resolveRef($ref, root);
    return [...[target, ...listOf(allOf)].map((part) => flatten(part, hops + 1)), own].reduce(merge);
  }

  function object(node: JsonObject, depth: number): JsonObject {
    const declared = new Map(Object.entries(recordOf(node.properties)));
    const required = [...new Set(listOf(node.required).filter((name) => typeof name === "string"))];
    // The model writes properties in this order, and cannot go back to one that it has passed.
    const names = new Set([...required, ...(detail.requiredOnly ? [] : declared.keys())]);
    const extra = node.additionalProperties;
    const open = declared.size === 0 || !!extra || !!node.patternProperties;
    return {
      properties: Object.fromEntries([...names].map((name) => [name, walk(declared.get(name), depth + 1)])),
      ...(required.length > 0 && { required }),
      ...(isRecord(extra) && !node.patternProperties && { additionalProperties: walk(extra, depth + 1) }),
      ...(detail.closed && (!open || (extra === false && !node.patternProperties)) && { additionalProperties: false }),
    };
  }

  function typed(type: string, node: JsonObject, depth: number): JsonObject {
    if (type === "object") return { type, ...(depth < detail.depth && object(node, depth)) };
    if (type === "array") {
      const items = depth < detail.depth && !node.prefixItems ? walk(node.items, depth + 1) : {};
      return { type, items, ...(Number(node.minItems) > 0 && { minItems: 1 }) };
    }
    if (type === "string") return { type, ...(FORMATS.includes(node.format as string) && { format: node.format }) };
    return type === "number" || type === "integer" ? { type, ...bounds(node, "minimum", "maximum") } : { type };
  }

  function shape(node: JsonObject, depth: number): JsonObject {
    const { anyOf, oneOf, description: _description, default: _default, ...shared } = node;
    const branches = listOf(anyOf ?? oneOf);
    if (branches.length > 0 && depth < detail.depth) {
      return { anyOf: branches.map((branch) => walk({ allOf: [shared, branch] }, depth + 0.5)) };
    }
    const choices = "const" in node ? [node.const] : listOf(node.enum);
    const plain = (choice: unknown): boolean => choice === null || !["object", "bigint"].includes(typeof choice);
    if (choices.length > 0 && choices.length <= MAX_CHOICES && choices.every(plain)) {
      return { ...(choices.every((choice) => typeof choice === "string") && { type: "string" }), enum: choices };
    }
    const stated = [
      node.type ?? (node.properties ? "object" : node.items ? "array" : []),
      node.nullable ? "null" : [],
    ].flat();
    const types = node.type || node.properties || node.items ? TYPES.filter((type) => stated.includes(type)) : [];
    const forms = types.map((type) => typed(type, node, depth));
    return forms.length > 1 ? { anyOf: forms } : (forms[0] ?? {});
  }

  function walk(schema: unknown, depth: number): JsonObject {
    const node = flatten(schema);
    const simple = shape(node, depth);
    if (detail.prose === 0) return simple;
    if (typeof node.description === "string" && node.description) {
      simple.description = clip(disarm(clip(node.description, 2 * detail.prose)).replace(/\s+/g, " "), detail.prose);
    }
    if (["string", "number", "boolean"].includes(typeof node.default)) simple.default = node.default;
    return simple;
  }

  // Arguments are always one object, and endpoints refuse a union at the root: its branches' properties are pooled.
  const { anyOf, oneOf, ...top } = flatten(root);
  const pool = new Map<string, unknown[]>();
  for (const branch of listOf(anyOf ?? oneOf)) {
    for (const [name, schema] of Object.entries(recordOf(flatten(branch).properties))) {
      pool.set(name, [...(pool.get(name) ?? []), schema]);
    }
  }
  const pooled = [...pool].map(([name, forms]) => [name, forms.length > 1 ? { anyOf: forms } : forms[0]]);
  const properties = { ...Object.fromEntries(pooled), ...recordOf(top.properties) };
  return { type: "object", ...object({ ...top, properties }, 0) };
}

/** The schema as a `responseConstraint`. */
export function toConstraint(schema: JsonObject): JsonObject {
  return simplify(schema, { prose: 0, depth: 8, closed: true });
}

const DETAILS: Detail[] = [
  { prose: 400, depth: 8 },
  { prose: 120, depth: 6 },
  { prose: 50, depth: 4 },
  { prose: 0, depth: 4 },
  { prose: 0, depth: 1 },
  { prose: 0, depth: 1, requiredOnly: true },
];

/** The schema for a model to read, in as much detail as fits. */
export function schemaWithin(schema: JsonObject, tokens: number): JsonObject {
  for (const detail of DETAILS) {
    const simple = simplify(schema, detail);
    if (estimateTokens(stringifyJson(simple), tokens) <= tokens) return simple;
  }
  return { type: "object", properties: {} };
}
