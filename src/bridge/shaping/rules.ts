// Redaction rules, checked and put in the form that matching needs.
import { messageOf } from "../../base/errors.ts";
import type { Path } from "../../base/json.ts";
import type { RedactRule } from "../policy.ts";

export interface Matcher {
  patterns: RegExp[];
  /** Whether the value at this place in a JSON document goes. */
  hidesPath(path: Path): boolean;
  /** Whether a name in text that is not JSON may introduce such a value. */
  hidesName: (name: string) => boolean;
  hasNames: boolean;
}

/** `card_number`, `cardNumber` and `Card Number` are one key. */
function fold(key: string | number): string {
  return String(key)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

function readPath(path: string): string[] {
  const text = path.trim().replace(/^\$(?=[.[])/, "");
  const dotted = text.startsWith("/")
    ? text.replaceAll("/", ".")
    : text.replace(/\[\s*["']?([^\]"']*)["']?\s*\]/g, (_all, key: string) => `.${key || "*"}`);
  const keys = dotted.replace(/^\./, "").split(".");
  if (keys.some((key) => !key || /[[\]]/.test(key))) throw new Error(`"${path}" is not a path such as items[*].card`);
  return keys.map(fold);
}

function readPattern(pattern: string | RegExp): RegExp {
  const [, source = pattern, flags = ""] =
    typeof pattern === "string"
      ? (/^\/(.+)\/([imsu]*)g?$/s.exec(pattern) ?? [])
      : [pattern, pattern.source, pattern.flags];
  try {
    return new RegExp(source, `${flags.replace(/[gy]/g, "")}g`);
  } catch (cause) {
    throw new Error(`a pattern does not compile (${messageOf(cause).split(": ").at(-1)})`, { cause });
  }
}

/** Throws where a rule is not valid. */
export function compileRules(rules: readonly RedactRule[]): Matcher {
  const keys = new Set<string>();
  const paths: string[][] = [];
  const patterns: RegExp[] = [];
  for (const rule of rules) {
    if ("key" in rule && fold(rule.key)) keys.add(fold(rule.key));
    else if ("path" in rule) paths.push(readPath(rule.path));
    else if ("pattern" in rule && rule.pattern) patterns.push(readPattern(rule.pattern));
    else throw new Error("a rule needs a key, a path or a pattern");
  }
  const names = new Set([...keys, ...paths.flatMap((path) => path.findLast((key) => !/^(?:\*|\d+)$/.test(key)) ?? [])]);
  const matches = (wanted: string[], path: Path): boolean =>
    wanted.length === path.length && wanted.every((key, index) => key === "*" || key === fold(path[index] ?? ""));
  return {
    patterns,
    hasNames: keys.size + paths.length > 0,
    hidesName: (name) => names.has(fold(name)),
    hidesPath: (path) => {
      const last = path.at(-1);
      if (typeof last === "string" && keys.has(fold(last))) return true;
      if (paths.length === 0) return false;
      // `items.card` is how people write `items[*].card`, and the Python SDK wraps a tool's value in `result`.
      const keyed = path.filter((key) => typeof key === "string");
      const forms = path[0] === "result" ? [path, keyed, path.slice(1), keyed.slice(1)] : [path, keyed];
      return paths.some((wanted) => forms.some((form) => matches(wanted, form)));
    },
  };
}
