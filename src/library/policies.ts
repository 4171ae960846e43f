// A site's policies: checked when they are given, since a mistake in one would otherwise let calls through.
import { BridgeError, messageOf } from "../base/errors.ts";
import { isRecord } from "../base/json.ts";
import { ownPolicy, type ServerPolicy } from "../bridge/policy.ts";
import { checkRule } from "../bridge/shaping/rules.ts";

const isPositive = (value: unknown): boolean => typeof value === "number" && value > 0;
const everyValue = (value: unknown, test: (item: unknown) => boolean): boolean =>
  isRecord(value) && Object.values(value).every(test);

const SETTINGS: Record<keyof ServerPolicy, [expected: string, test: (value: unknown) => boolean]> = {
  consent: ['"ask", "allow" or "block"', (value) => value === "ask" || value === "allow" || value === "block"],
  enabled: ["true, false or a function", (value) => typeof value === "boolean" || typeof value === "function"],
  cacheMs: ["a number of milliseconds", (value) => value === 0 || isPositive(value)],
  maxResultChars: ["a positive number", isPositive],
  rateLimit: [
    "{ perSecond, burst }, both positive",
    (value) =>
      everyValue(value, isPositive) &&
      Object.keys(value as object).every((key) => key === "perSecond" || key === "burst"),
  ],
  enrich: [
    'an object of functions, { value } or { from: "locale" | "timeZone" }',
    (value) =>
      everyValue(
        value,
        (fill) =>
          typeof fill === "function" ||
          (isRecord(fill) && ("value" in fill || fill.from === "locale" || fill.from === "timeZone")),
      ),
  ],
  redact: [
    "a list of { key }, { path }, { pattern } or { preset }",
    (value) => Array.isArray(value) && value.every(isRecord),
  ],
  notSecret: ["a list of names", (value) => Array.isArray(value) && value.every((name) => typeof name === "string")],
  tools: ["an object of policies by tool name", (value) => everyValue(value, isRecord)],
};

function check(policy: ServerPolicy, where: string): void {
  for (const [key, value] of Object.entries(policy)) {
    if (!Object.hasOwn(SETTINGS, key))
      throw new BridgeError(
        "bad-input",
        `${where}.${key} is not a setting. There are: ${Object.keys(SETTINGS).join(", ")}.`,
      );
    const [expected, test] = SETTINGS[key as keyof ServerPolicy];
    if (value !== undefined && !test(value)) throw new BridgeError("bad-input", `${where}.${key} must be ${expected}.`);
  }
  try {
    policy.redact?.forEach(checkRule);
  } catch (cause) {
    throw new BridgeError("bad-input", `${where}.redact is not valid: ${messageOf(cause)}.`, { cause });
  }
  for (const [name, own] of Object.entries(policy.tools ?? {})) check(own, `${where}.tools.${name}`);
}

/** A source's policy over the bridge's. Redaction rules add up, so that one can never drop the other's. */
export function layered(shared: ServerPolicy = {}, own: ServerPolicy = {}): ServerPolicy {
  check(own, "policy");
  const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined));
  const tools = Object.entries(own.tools ?? {}).map(
    ([name, policy]) => [name, layered(ownPolicy(shared, name), policy)] as const,
  );
  return {
    ...shared,
    ...given,
    redact: [...(shared.redact ?? []), ...(own.redact ?? [])],
    notSecret: [...(shared.notSecret ?? []), ...(own.notSecret ?? [])],
    enrich: { ...shared.enrich, ...own.enrich },
    tools: { ...shared.tools, ...Object.fromEntries(tools) },
  };
}
