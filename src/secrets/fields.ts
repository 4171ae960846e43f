// Which fields of a value are secrets. Forms hide exactly these, and stores and logs leave them out.
import { asList, isRecord, type JsonObject, type Path } from "../base/json.ts";
import { alternatives, childSchemas } from "../schema/read.ts";
import { DEEPEST } from "./echoes.ts";
import { isMarkedSecret, looksSecret } from "./names.ts";

/** What is known of one place in a value. */
export interface SecretScope {
  readonly root: JsonObject;
  /** The schemas that may describe the place. */
  readonly schemas: JsonObject[];
  /** The names of the fields that the person has said are not secrets. */
  readonly notSecret: readonly string[];
  readonly isSecret: boolean;
  /** It is secret only for being inside a secret, as the region in `credentials` is. */
  readonly isInherited?: boolean;
  /** The name of the field that it is, or whose item it is. */
  readonly field: string;
}

/** The scope of a whole value, or of a message that holds the value at `path`. */
export function scopeOf(root: JsonObject = {}, notSecret: readonly string[] = [], path: Path = []): SecretScope {
  const around = (inner: JsonObject, key: string | number): JsonObject =>
    typeof key === "number" ? { items: inner } : { properties: { [key]: inner } };
  return { root, schemas: alternatives(path.reduceRight(around, root), root), notSecret, isSecret: false, field: "" };
}

/** The scope of a tool's result. Its text is often its `structuredContent` again. */
export function resultScope(outputSchema: JsonObject | undefined, notSecret?: readonly string[]): SecretScope {
  const structured = scopeOf(outputSchema, notSecret, ["structuredContent"]);
  const text = scopeOf(outputSchema, notSecret, ["content", 0, "text"]);
  return { ...structured, schemas: outputSchema ? [...structured.schemas, ...text.schemas] : [] };
}

/** Headers and variables often come as pairs, such as `{ name: "Authorization", value: "…" }`. */
export function fieldName(parent: unknown, key: string): string {
  const label = key === "value" && isRecord(parent) ? (parent.name ?? parent.key) : undefined;
  return typeof label === "string" ? label : key;
}

export function within(scope: SecretScope, parent: unknown, key: string | number): SecretScope {
  const schemas = scope.schemas.length > 0 ? childSchemas(scope.schemas, key, scope.root) : scope.schemas;
  const field = typeof key === "string" ? fieldName(parent, key) : scope.field;
  const isOwn = looksSecret(field) || schemas.some(isMarkedSecret);
  const isSecret = (isOwn || scope.isSecret) && !scope.notSecret.includes(field);
  return { root: scope.root, schemas, notSecret: scope.notSecret, isSecret, field, isInherited: !isOwn };
}

/** A value that the schema itself lists gives nothing away, and nor does an empty one or a yes or no. */
function tellsNothing(value: unknown, { schemas }: SecretScope): boolean {
  if (value === undefined || value === null || value === "" || typeof value === "boolean") return true;
  return schemas.some((schema) => schema.const === value || asList(schema.enum).includes(value));
}

export function holdsSecret(value: unknown, scope: SecretScope): boolean {
  return mapSecrets(value, scope, () => undefined) !== value;
}

/**
 * A value with each secret replaced, and each other text or number passed through `other`. Where either gives
 * `undefined`, it is left out. Parts in which nothing changes are shared, not copied.
 */
export function mapSecrets(
  root: unknown,
  rootScope: SecretScope,
  replace: (secret: unknown, path: Path, scope: SecretScope) => unknown,
  other: (value: unknown, path: Path, scope: SecretScope) => unknown = (value) => value,
): unknown {
  /** One list serves the whole walk, as a large result has a hundred thousand places. A callback must copy it to keep it. */
  const path: (string | number)[] = [];
  function visit(value: unknown, scope: SecretScope): unknown {
    if (path.length > DEEPEST) return replace(value, path, scope);
    if (typeof value !== "object" || value === null) {
      if (tellsNothing(value, scope)) return value;
      return scope.isSecret ? replace(value, path, scope) : other(value, path, scope);
    }
    const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
    let hasChanged = false;
    const items = keys.map((key) => {
      const before = (value as JsonObject)[key];
      path.push(key);
      const after = visit(before, within(scope, value, key));
      path.pop();
      hasChanged ||= after !== before;
      return after;
    });
    if (!hasChanged) return value;
    if (Array.isArray(value)) return items.filter((item) => item !== undefined);
    return Object.fromEntries(keys.flatMap((key, index) => (items[index] === undefined ? [] : [[key, items[index]]])));
  }
  return visit(root, rootScope);
}
