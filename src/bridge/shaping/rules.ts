// Redaction rules, checked and put in the form that matching needs.
import { escapeRegExp } from "../../base/text.ts";
import type { RedactRule } from "../policy.ts";
import { secretShapes } from "./common-secrets.ts";
import { checkPattern, readPattern } from "./patterns.ts";
import { Place, SECRET_NAME, type Selector } from "./place.ts";
import { ANY_DEPTH, checkSelector, fold, listed, stepsOf } from "./selectors.ts";
import { spansOf, type Span } from "./spans.ts";

export interface Matcher {
  /** Each finds what goes wherever it stands in a text. */
  finders: ((text: string) => Span[])[];
  /** The root of a JSON document. */
  root: Place;
  /**
   * The root of any other text, given the names that hold others in it. A path is followed where the text shows how it
   * starts. Elsewhere its last name stands for it, since a place that is not known may be the one.
   */
  rootOfText(holders?: ReadonlySet<string>): Place;
  /** False where no key or path can name anything in this text. */
  mayName(text: string): boolean;
}

const NEEDS_KIND = 'a rule needs a key, a path, a pattern or the preset "secrets"';

const isName = (step: string): boolean => !/^(?:\**|\d+)$/.test(step);
const anywhere = (steps: string[]): Selector => ({ steps: [ANY_DEPTH, ...steps], takesPrefix: true });

/** Throws with the reason where a rule would not work as it reads. Rules are checked as they are given. */
export function checkRule(rule: RedactRule): void {
  const given = Object.entries(rule).filter(([, value]) => value !== undefined);
  if (given.length > 1) throw new Error("a rule has only one of key, path, pattern and preset");
  const [kind, value] = given[0] ?? [];
  const isText = typeof value === "string" && value.trim() !== "";
  if ((kind === "key" || kind === "path") && isText) checkSelector(kind, value);
  else if (kind === "pattern" && (isText || value instanceof RegExp)) checkPattern(value);
  else if (kind !== "preset" || value !== "secrets") throw new Error(NEEDS_KIND);
}

/** `customer.email` is a name inside another, or one name: `customer_email`. */
function keySelectors(key: string): string[][] {
  const paths = listed(key).map(stepsOf);
  const joined = paths.filter((steps) => steps.length > 1 && steps.every(isName)).map((steps) => [steps.join("_")]);
  return [...paths, ...joined, ...(paths.length === 1 && paths[0]?.[0] === key ? [] : [[key]])].filter((steps) =>
    steps.some((step) => /[^*]/.test(step)),
  );
}

/** A path that is read off the raw view starts with `structuredContent`. */
function pathSelectors(path: string): string[][] {
  return listed(path)
    .map(stepsOf)
    .flatMap((steps) => (fold(steps[0] ?? "") === "structuredcontent" ? [steps, steps.slice(1)] : [steps]))
    .filter((steps) => steps.length > 0);
}

/** A quick test for these names in any case style. */
function spelledAnyhow(names: string[]): RegExp {
  const longestPart = (name: string): string =>
    name.split(/[*.[\]]/).reduce((one, other) => (other.length > one.length ? other : one));
  const spell = (name: string): string => Array.from(fold(longestPart(name)), escapeRegExp).join("[\\s_-]*");
  return new RegExp(names.map(spell).join("|") || "(?!)", "i");
}

/** It takes rules that `checkRule` refuses as best it can, since earlier versions stored them. */
export function compileRules(rules: readonly RedactRule[]): Matcher {
  const keys: string[][] = [];
  const paths: string[][] = [];
  const finders: Matcher["finders"] = [];
  let hidesSecrets = false;
  for (const rule of rules) {
    const { key, path, pattern, preset } = rule as { key?: string; path?: string; pattern?: string; preset?: string };
    if (key) keys.push(...keySelectors(key));
    else if (path) paths.push(...pathSelectors(path));
    else if (pattern) finders.push(...readPattern(pattern).map((one) => (text: string) => spansOf(one, text)));
    else if (preset === "secrets") hidesSecrets = true;
    else throw new Error(NEEDS_KIND);
  }
  const named = [...keys, ...paths].filter((steps) => steps.some(isName));
  const lastNames = spelledAnyhow(named.map((steps) => steps.findLast(isName)!));
  if (hidesSecrets) finders.push(secretShapes);
  const secrets = hidesSecrets ? [anywhere([SECRET_NAME])] : [];

  const textRoots = new Map<string, Place>();
  function rootOfText(holders?: ReadonlySet<string>): Place {
    const isShown = named.map((steps) => steps.filter(isName).length > 1 && holders?.has(fold(steps.find(isName)!)));
    const selectors = (steps: string[], index: number): Selector[] =>
      isShown[index]
        ? // A text may show a list's items with nothing that stands for their index.
          [anywhere(steps), anywhere(steps.filter(isName))]
        : [anywhere([steps.findLast(isName)!])];
    const root = textRoots.get(isShown.join()) ?? Place.root([...named.flatMap(selectors), ...secrets]);
    textRoots.set(isShown.join(), root);
    return root;
  }

  // The Python SDK wraps a tool's value in `result`.
  const rooted = paths.flatMap((steps) => [steps, ["result", ...steps]]);
  return {
    finders,
    root: Place.root([...keys.map(anywhere), ...rooted.map((steps) => ({ steps, takesPrefix: false })), ...secrets]),
    rootOfText,
    mayName: (text) => hidesSecrets || lastNames.test(text),
  };
}
