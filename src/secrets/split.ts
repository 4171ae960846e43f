// Taking the secrets out of arguments that will be used again, and putting them back. A mask would be sent in their place.
import { isRecord, valueAt, type JsonObject, type Path } from "../base/json.ts";
import { mapSecrets, type SecretScope } from "./fields.ts";
import { mask } from "./mask.ts";
import { MASK } from "./names.ts";

export interface WithoutSecrets {
  arguments: JsonObject;
  /** Where secrets were left out. */
  secrets: Path[];
}

/** Replaces each value that `mask` would change at all: a secret field, or a text that holds a secret. */
export function replaceSecrets(
  value: unknown,
  rootScope: SecretScope,
  known: readonly string[],
  replace: (secret: unknown, path: Path) => unknown,
): unknown {
  return mapSecrets(value, rootScope, replace, (item, path, scope) =>
    mask(item, { scope, known }) === item ? item : replace(item, path),
  );
}

export function splitSecrets(
  args: JsonObject,
  scope: SecretScope,
  known: readonly string[],
): WithoutSecrets & { values: unknown[] } {
  const secrets: Path[] = [];
  const values: unknown[] = [];
  const rest = replaceSecrets(args, scope, known, (secret, path) => {
    secrets.push([...path]);
    values.push(secret);
    return undefined;
  });
  return { arguments: rest as JsonObject, secrets, values };
}

function insert(into: unknown, [key, ...rest]: Path, secret: unknown): unknown {
  if (key === undefined) return secret;
  const child = insert(valueAt(into, [key]), rest, secret);
  if (Array.isArray(into)) return into.toSpliced(Number(key), rest.length === 0 ? 0 : 1, child);
  return { ...(isRecord(into) && into), [key]: child };
}

/** The arguments for showing, with a mask where each secret was. */
export function withMasks(call: WithoutSecrets): JsonObject {
  return call.secrets.reduce((args, path) => insert(args, path, MASK) as JsonObject, call.arguments);
}

/** The arguments as they were sent, or `undefined` while a secret is missing. */
export function joinSecrets(call: WithoutSecrets, values: unknown[] = []): JsonObject | undefined {
  if (call.secrets.some((_path, index) => values[index] === undefined)) return undefined;
  return call.secrets.reduce((args, path, index) => insert(args, path, values[index]) as JsonObject, call.arguments);
}
