// Remote schemas, reduced to the keywords that `responseConstraint` and chat endpoints all accept.
// The result may allow more than the original, against which the bridge still checks every call.
import { isRecord, stringifyJson, type JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import {
  declaredProperties,
  flatten,
  isTuple,
  listedValues,
  pooledProperties,
  requiredNames,
  variantsOf,
} from "../../schema/flatten.ts";
import { itemSchema, undeclaredSchemas } from "../../schema/read.ts";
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

const FORMATS = ["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"];
/** References can make a small schema unfold without end. Past this many parts, the rest allow anything. */
const MAX_PARTS = 2000;
const MAX_CHOICES = 500;

/** Both bounds, where they are small whole numbers that some value can meet. */
function bounds({ minimum, maximum }: JsonObject): JsonObject {
  if (Number(minimum) > Number(maximum)) return {};
  const isUsable = (bound: unknown): boolean => Number.isInteger(bound) && Math.abs(Number(bound)) <= 1e9;
  return { ...(isUsable(minimum) && { minimum }), ...(isUsable(maximum) && { maximum }) };
}

/** The values that a variant lists, where they are few and simple enough for an `enum`. */
function simpleEnum(variant: JsonObject): JsonObject | undefined {
  const choices = listedValues(variant);
  const isSimple = (choice: unknown): boolean => choice === null || !["object", "bigint"].includes(typeof choice);
  if (choices.length === 0 || choices.length > MAX_CHOICES || !choices.every(isSimple)) return undefined;
  return { ...(choices.every((choice) => typeof choice === "string") && { type: "string" }), enum: choices };
}

/** The description and the default, as far as this much prose allows. */
function notes({ description, default: preset }: JsonObject, prose: number): JsonObject {
  const kept: JsonObject = {};
  if (prose === 0) return kept;
  if (typeof description === "string" && description) {
    kept.description = clip(disarm(clip(description, 2 * prose)).replace(/\s+/g, " "), prose);
  }
  if (["string", "number", "boolean"].includes(typeof preset)) kept.default = preset;
  return kept;
}

function simplify(root: JsonObject, detail: Detail): JsonObject {
  let parts = 0;

  function objectKeywords(flat: JsonObject, declared: Map<string, unknown>, depth: number): JsonObject {
    const required = [...requiredNames(flat)];
    parts++;
    // The model writes properties in this order, and cannot go back to one that it has passed.
    const names = new Set([...required, ...(detail.requiredOnly ? [] : declared.keys())]);
    const properties = Object.fromEntries([...names].map((name) => [name, walk(declared.get(name), depth + 1)]));
    const keywords = { properties, ...(required.length > 0 && { required }) };

    const [rest, ...others] = undeclaredSchemas(flat);
    // Patterns cannot be passed on, so an object that has any stays open.
    if (others.length > 0) return keywords;
    if (isRecord(rest)) return { ...keywords, additionalProperties: walk(rest, depth + 1) };
    const takesNoOthers = rest === false || (rest === undefined && declared.size > 0);
    return detail.closed && takesNoOthers ? { ...keywords, additionalProperties: false } : keywords;
  }

  function simpleVariant(variant: JsonObject, depth: number): JsonObject {
    const listed = simpleEnum(variant);
    if (listed) return listed;
    const { type, format } = variant;
    const goesDeeper = depth < detail.depth;
    switch (type) {
      case "object":
        return { type, ...(goesDeeper && objectKeywords(variant, declaredProperties(variant), depth)) };
      case "array": {
        const items = goesDeeper && !isTuple(variant) ? walk(itemSchema(variant, 0), depth + 1) : {};
        return { type, items, ...(Number(variant.minItems) > 0 && { minItems: 1 }) };
      }
      case "string":
        return { type, ...(FORMATS.includes(format as string) && { format }) };
      case "number":
      case "integer":
        return { type, ...bounds(variant) };
      case "boolean":
      case "null":
        return { type };
      default:
        return {};
    }
  }

  function walk(schema: unknown, depth: number): JsonObject {
    if (++parts > MAX_PARTS) return {};
    const flat = flatten(schema, root);
    const { description: _description, default: _default, ...rules } = flat;
    // At the last level, a union's branches are left out as an object's properties are.
    const shown = depth < detail.depth ? rules : { ...rules, anyOf: undefined, oneOf: undefined };
    const variants = variantsOf(shown, root);
    if (variants.some(({ type, nullable }) => type && nullable === true)) variants.push({ type: "null" });
    if (variants.length > 1) parts += variants.length;
    if (parts > MAX_PARTS) return {};

    const forms = variants.map((variant) => ({ ...simpleVariant(variant, depth), ...notes(variant, detail.prose) }));
    return { ...(forms.length > 1 ? { anyOf: forms } : forms[0]), ...notes(flat, detail.prose) };
  }

  // Arguments are always one object, and endpoints refuse a union at the root.
  return { type: "object", ...objectKeywords(flatten(root, root), pooledProperties(root), 0) };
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
