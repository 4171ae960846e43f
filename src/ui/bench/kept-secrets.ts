// Taking the secrets out of a call before it is stored, and putting them back.
import type { KeptCall } from "../../bench/saved-calls.ts";
import { formatPath, isRecord, valueAt, type JsonObject, type Path } from "../../base/json.ts";
import { mapSecrets } from "../form/secrets.ts";
import type { Shape } from "../../schema/form/shape.ts";
import type { Bench } from "./bench.ts";

export type Split = Pick<KeptCall, "arguments" | "secrets"> & { values: unknown[] };

/** The server's own credentials count as secrets too, whatever field they were typed in. */
export function splitSecrets({ server }: Bench, shape: Shape | undefined, args: JsonObject): Split {
  const secrets: Path[] = [];
  const values: unknown[] = [];
  const take = (secret: unknown, path: Path): undefined => {
    secrets.push(path);
    values.push(secret);
  };
  const isSecret = (value: unknown): boolean => server.scrub(value) !== value;
  return { arguments: mapSecrets(shape, args, take, isSecret) as JsonObject, secrets, values };
}

function insert(into: unknown, [key, ...rest]: Path, secret: unknown): unknown {
  if (key === undefined) return secret;
  const child = insert(valueAt(into, [key]), rest, secret);
  if (Array.isArray(into)) return into.toSpliced(Number(key), rest.length === 0 ? 0 : 1, child);
  return { ...(isRecord(into) && into), [key]: child };
}

/** The arguments as they were sent, or `undefined` while a secret is missing. */
export function joinSecrets(
  call: Pick<KeptCall, "arguments" | "secrets">,
  values: unknown[] = [],
): JsonObject | undefined {
  if (call.secrets.some((_path, index) => values[index] === undefined)) return undefined;
  return call.secrets.reduce((args, path, index) => insert(args, path, values[index]) as JsonObject, call.arguments);
}

export const secretNames = ({ secrets }: KeptCall): string => secrets.map(formatPath).join(", ");

/** Where a saved call's secrets are in `Bench.secrets`. A run's are under its id. */
export const savedKey = (tool: string, name: string): string => JSON.stringify([tool, name]);
