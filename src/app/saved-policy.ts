// A stored policy, checked. What cannot be read may have been a restriction, so it blocks agents in its place.
import { isRecord, type JsonObject } from "../base/json.ts";
import type { ServerPolicy } from "../bridge/policy.ts";

const isText = (value: unknown): boolean => typeof value === "string";
const isNumber = (value: unknown): boolean => typeof value === "number";
const isRule = (rule: unknown): boolean => isRecord(rule) && isText(rule.key ?? rule.path ?? rule.pattern ?? "");

const listOf = (isGood: (item: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(isGood);
const recordOf = (isGood: (item: unknown) => boolean) => (value: unknown) =>
  isRecord(value) && Object.values(value).every(isGood);

const CHECKS: Record<string, (value: unknown) => boolean> = {
  consent: (value) => ["ask", "allow", "block"].includes(value as string),
  enabled: (value) => typeof value === "boolean",
  cacheMs: isNumber,
  maxResultChars: isNumber,
  rateLimit: recordOf(isNumber),
  enrich: recordOf(isRecord),
  redact: listOf(isRule),
  notSecret: listOf(isText),
  tools: isRecord,
};

/** `onDamage` is told the name of each part that is left out. */
export function readPolicy(saved: unknown, onDamage: (part: string) => void, name = "policy"): ServerPolicy {
  const policy: JsonObject = isRecord(saved) ? { ...saved } : {};
  const damaged = isRecord(saved)
    ? Object.keys(CHECKS).filter((key) => key in saved && !CHECKS[key]!(saved[key]))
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
