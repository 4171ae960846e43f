// The host's side of Intl and of dates as text. Arguments and results are plain JSON.
import { LRUCache } from "lru-cache";

/** JSON has no NaN, infinity, negative zero or BigInt, so numbers cross as text. */
export type Operand = { number: string } | { bigint: string } | { value: unknown };

type Callable = Record<string, (...args: unknown[]) => unknown>;

const CONSTRUCTOR =
  /^(?:Collator|(?:DateTime|Number|RelativeTime|List|Duration)Format|PluralRules|DisplayNames|Segmenter|Locale)$/;
const METHOD =
  /^(?:format(?:Range)?(?:ToParts)?|compare|select(?:Range)?|of|segment|resolvedOptions|m(?:ax|in)imize|toString)$/;
const LOCALE_FIELDS = "baseName language script region calendar caseFirst collation hourCycle numberingSystem numeric";

const formatters = new LRUCache<string, Callable>({ max: 100 });

function operand(item: Operand): unknown {
  if ("number" in item) return Number(item.number);
  if ("bigint" in item) return BigInt(item.bigint);
  return item.value;
}

function known(pattern: RegExp, name: string): string {
  if (typeof name === "string" && pattern.test(name)) return name;
  throw new TypeError(`${name} is not a function`);
}

/** `recipe` is the JSON of a constructor's name and arguments. */
function formatterFor(recipe: string): Callable {
  let formatter = formatters.get(recipe);
  if (!formatter) {
    const [name, locales, options] = JSON.parse(recipe) as [string, unknown, unknown];
    const Constructor = Reflect.get(Intl, known(CONSTRUCTOR, name)) as new (...args: unknown[]) => Callable;
    formatter = new Constructor(locales ?? undefined, options ?? undefined);
    formatters.set(recipe, formatter);
  }
  return formatter;
}

export const intlFunctions = {
  intlCall(recipe: string, method: string, args: Operand[]): unknown {
    const result = formatterFor(recipe)[known(METHOD, method)]?.(...args.map(operand));
    // Each segment carries the whole text, which would make the reply quadratic.
    if (method === "segment")
      return Array.from(result as Intl.Segments, (segment) => ({ ...segment, input: undefined }));
    // Chrome writes dates with plain spaces where ICU has narrow ones. Node does that for some methods only.
    if (recipe.startsWith('["DateTimeFormat"'))
      return JSON.parse(JSON.stringify(result).replace(/[\u202f\u2009]/g, " "));
    return result instanceof Intl.Locale ? result.toString() : result;
  },
  intlLocale(recipe: string): unknown {
    const locale = formatterFor(recipe);
    return Object.fromEntries(LOCALE_FIELDS.split(" ").map((field) => [field, locale[field]]));
  },
  intlStatic(owner: string | null, method: string, argument: unknown): unknown {
    const target = (owner === null ? Intl : Reflect.get(Intl, known(CONSTRUCTOR, owner))) as Callable;
    return target[known(/^(?:supported(?:Locales|Values)Of|getCanonicalLocales)$/, method)]?.(argument ?? undefined);
  },
  localeText(subject: Operand, isDate: boolean, method: string, locales: unknown, options: unknown): unknown {
    const value = (isDate ? new Date(operand(subject) as number) : operand(subject)) as Callable;
    const name = known(/^to(?:Locale)?(?:Date|Time)?String$|^toLocale(?:Upper|Lower)Case$/, method);
    return value[name]?.(locales ?? undefined, options ?? undefined);
  },
  parseDate: (text: string): number => Date.parse(text),
  /** Local time to UTC. Engines differ over the hours that daylight saving skips or repeats. */
  localTime(texts: string[], change?: { from: string; unit: string }): number {
    const parts = texts.map(Number) as [number, number];
    if (!change) return new Date(...parts).getTime();
    const setter = known(/^set(?:FullYear|Month|Date|Hours|Minutes|Seconds|Milliseconds)$/, `set${change.unit}`);
    return (new Date(Number(change.from)) as unknown as Callable)[setter]?.(...parts) as number;
  },
};
