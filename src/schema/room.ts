// Whether a value that fits a schema is sure to fit it still with more in it. Any keyword that is not known says no.
import { isRecord, valueAt, type JsonObject } from "../base/json.ts";

const HARMLESS = /^(?:type|title|description|default|examples|\$schema|\$id|\$defs|definitions|\$comment|x-.*)$/;

const saysOnly = (schema: JsonObject, ...keywords: string[]): boolean =>
  Object.keys(schema).every((keyword) => HARMLESS.test(keyword) || keywords.includes(keyword));

const OBJECT_KEYWORDS = ["properties", "required", "additionalProperties"];

export function takesAnyField(schema: JsonObject): boolean {
  const { additionalProperties: others = true } = schema;
  return (
    saysOnly(schema, ...OBJECT_KEYWORDS) && (others === true || (isRecord(others) && Object.keys(others).length === 0))
  );
}

/** Of a property that holds a text now. */
export function takesAnyText(schema: JsonObject, name: string): boolean {
  const property = valueAt(schema, ["properties", name]);
  return saysOnly(schema, ...OBJECT_KEYWORDS) && isRecord(property) && saysOnly(property, "minLength");
}
