// The policies of all sources as they are stored, by the source's id.
import { asList, asRecord, isRecord, jsonEqual, valueAt, withValueAt, type Path } from "../base/json.ts";
import type { ServerPolicy } from "../bridge/policy.ts";

export type SavedPolicies = Record<string, ServerPolicy>;

/** Whether each policy, and each of its tools', has a shape in which its rules can be found. */
export function arePolicies(all: unknown): boolean {
  const isPolicy = (policy: unknown): boolean =>
    isRecord(policy) && Array.isArray(policy.redact ?? []) && arePolicies(policy.tools ?? {});
  return isRecord(all) && Object.values(all).every(isPolicy);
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
