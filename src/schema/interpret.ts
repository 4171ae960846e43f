// Validation without `eval`, for sites whose CSP leaves ajv no place to compile. Its messages are plainer.
import { Validator, type OutputUnit } from "@cfworker/json-schema";
import { messageOf } from "../base/errors.ts";
import { stringifyJson, type JsonObject } from "../base/json.ts";
import { draftOf, MAX_ISSUES, pathOf, withPlainNumbers } from "./check.ts";
import type { Issue, Verdict } from "./verdict.ts";

/** These only say that something inside them failed. */
const WRAPPERS = new Set(["$ref", "allOf", "properties", "additionalProperties", "items", "prefixItems"]);

function toIssue({ instanceLocation, keyword, error }: OutputUnit, root: unknown): Issue {
  const path = pathOf(decodeURI(instanceLocation), root);
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return { keyword, path: [...path, missing], message: "is required" };
  return { keyword, path, message: keyword === "false" ? "is not allowed" : `is not valid: ${error}` };
}

export function interpretSchema(source: JsonObject): (value: unknown) => Verdict {
  let validator: Validator | undefined;
  // Formats are hints and patterns never block, as with ajv. A property so named holds a schema, not a string.
  const withoutHints = (key: string, value: unknown): unknown =>
    (key === "format" || key === "pattern") && typeof value === "string" ? undefined : value;
  return (input) => {
    try {
      const draft = draftOf(source.$schema);
      validator ??= new Validator(JSON.parse(stringifyJson(source), withoutHints) as JsonObject, draft, false);
      const value = withPlainNumbers(input);
      const { valid, errors } = validator.validate(value);
      if (valid) return { status: "valid", warnings: [] };
      const issues = errors.filter(({ keyword }) => !WRAPPERS.has(keyword)).slice(0, MAX_ISSUES);
      return { status: "invalid", issues: issues.map((issue) => toIssue(issue, value)) };
    } catch (error) {
      return { status: "not-checked", reason: messageOf(error) };
    }
  };
}
