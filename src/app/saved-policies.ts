// The policies of all sources as they are stored, by the source's id.
import {
  asList,
  asRecord,
  isRecord,
  jsonEqual,
  valueAt,
  withValueAt,
  type JsonObject,
  type Path,
} from "../base/json.ts";
import { isRule, SETTINGS } from "../bridge/policy-settings.ts";
import type { ServerPolicy } from "../bridge/policy.ts";

export type SavedPolicies = Record<string, ServerPolicy>;

/**
 * A stored policy, checked. What cannot be read may have been a restriction, so it blocks agents in its place.
 * `onDamage` is told the name of each part that is left out.
 */
export function readPolicy(saved: unknown, onDamage: (part: string) => void, name = "policy"): ServerPolicy {
  const policy: JsonObject = isRecord(saved) ? { ...saved } : {};
  const damaged = isRecord(saved)
    ? Object.entries(SETTINGS).flatMap(([key, isValid]) => (key in saved && !isValid(saved[key]) ? key : []))
    : [name];
  for (const key of damaged) {
    onDamage(key);
    if (key === "redact" && Array.isArray(policy.redact)) policy.redact = policy.redact.filter(isRule);
    else delete policy[key];
    policy.consent = "block";
  }
  policy.tools &&= Object.fromEntries(
    Object.entries(policy.tools).map(([tool, own]) => [tool, readPolicy(own, onDamage, tool)]),
  );
  return policy;
}

/**
 * Sets a setting that this tab knew as `before`. Where another tab has changed the same list or map since,
 * only the entries that this one added or removed are changed.
 */
export function withSetting(all: SavedPolicies, path: Path, before: unknown, wanted: unknown): SavedPolicies {
  const found = valueAt(all, path);
  let value = wanted;
  if (typeof found === "object" && !jsonEqual(found, before)) {
    const isList = Array.isArray(found);
    const entries = (setting: unknown): unknown[] => (isList ? asList(setting) : Object.entries(asRecord(setting)));
    const has = (setting: unknown, entry: unknown): boolean => entries(setting).some((one) => jsonEqual(one, entry));
    const kept = entries(found).filter((entry) => has(wanted, entry) || !has(before, entry));
    const added = entries(wanted).filter((entry) => !has(before, entry) && !has(found, entry));
    value = isList ? [...kept, ...added] : Object.fromEntries([...kept, ...added] as [string, unknown][]);
  }
  return withValueAt(all, path, value) as SavedPolicies;
}
