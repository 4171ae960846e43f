// QuickJS has no Intl, and reads and writes dates in its own way. All of that is asked of the host's V8.
import type { Operand } from "../intl.ts";
import { define } from "./define.ts";
import { callHost, stringify } from "./host.ts";

const NativeDate = Date;

function toOperand(value: unknown): Operand {
  if (typeof value === "bigint") return { bigint: String(value) };
  if (typeof value !== "number" && !(value instanceof NativeDate || value instanceof Number)) return { value };
  return { number: Object.is(value, -0) ? "-0" : String(Number(value)) };
}

const METHODS = {
  Collator: "compare",
  DateTimeFormat: "format formatToParts formatRange formatRangeToParts",
  NumberFormat: "format formatToParts formatRange formatRangeToParts",
  RelativeTimeFormat: "format formatToParts",
  ListFormat: "format formatToParts",
  DurationFormat: "format formatToParts",
  PluralRules: "select selectRange",
  DisplayNames: "of",
  Segmenter: "segment",
};

const recipes = new WeakMap<object, string>();

/** Callable with or without `new`, as the oldest of these constructors are. */
function formatterClass(name: string, methods: string[]): object {
  function Formatter(this: unknown, locales?: unknown, options?: unknown): object {
    const formatter = this instanceof Formatter ? this : (Object.create(Formatter.prototype as object) as object);
    const recipe = stringify([name, locales, options]);
    // Bad options throw here, as they should.
    callHost("intlCall", recipe, "resolvedOptions", []);
    recipes.set(formatter, recipe);
    return formatter;
  }
  for (const method of [...methods, "resolvedOptions"]) {
    define(Formatter.prototype as object, {
      // Bound, since `format` and `compare` are often passed around alone.
      get [method]() {
        const recipe = recipes.get(this) ?? "";
        const arity = /Range|compare/.test(method) || name === "RelativeTimeFormat" ? 2 : 1;
        return (...args: unknown[]) => {
          const given = args.slice(0, arity).filter((arg) => arg !== undefined);
          const operands = given.map((arg) => toOperand(name === "ListFormat" ? [...(arg as string[])] : arg));
          return callHost("intlCall", recipe, method, operands);
        };
      },
    });
  }
  return Object.assign(Formatter, {
    supportedLocalesOf: (locales: unknown) => callHost("intlStatic", name, "supportedLocalesOf", locales),
  });
}

class Locale {
  readonly #recipe: string;
  constructor(tag: unknown, options?: unknown) {
    this.#recipe = stringify(["Locale", tag, options]);
    Object.assign(this, callHost("intlLocale", this.#recipe));
  }
  maximize(): Locale {
    return new Locale(callHost("intlCall", this.#recipe, "maximize", []));
  }
  minimize(): Locale {
    return new Locale(callHost("intlCall", this.#recipe, "minimize", []));
  }
  toString(): unknown {
    return callHost("intlCall", this.#recipe, "toString", []);
  }
  toJSON(): unknown {
    return this.toString();
  }
}

function askHostFor(prototype: object, methods: string): void {
  for (const method of methods.split(" ")) {
    define(prototype, {
      [method](locales?: unknown, options?: unknown) {
        const subject = prototype === String.prototype ? String(this as unknown) : this.valueOf();
        return callHost("localeText", toOperand(subject), prototype === NativeDate.prototype, method, locales, options);
      },
    });
  }
}

function installDate(): void {
  const asText = (numbers: unknown[]): string[] => numbers.map((number) => String(Number(number)));
  const parse = (text: unknown): number => callHost("parseDate", String(text)) ?? NaN;
  const HostDate = new Proxy(NativeDate, {
    apply: () => new NativeDate().toString(),
    construct(target, args: unknown[], newTarget) {
      let time = args;
      if (args.length > 1) time = [callHost("localTime", asText(args)) ?? NaN];
      else if (typeof args[0] === "string") time = [parse(args[0])];
      return Reflect.construct(target, time, newTarget) as object;
    },
  });
  for (const unit of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    define(NativeDate.prototype, {
      [`set${unit}`](...args: unknown[]) {
        return this.setTime(callHost("localTime", asText(args), { from: String(this.getTime()), unit }) ?? NaN);
      },
    });
  }
  define(NativeDate, { parse });
  define(NativeDate.prototype, { constructor: HostDate });
  define(globalThis, { Date: HostDate });
  askHostFor(NativeDate.prototype, "toLocaleString toLocaleDateString toLocaleTimeString toString toTimeString");
}

export function installIntl(): void {
  const classes = Object.entries(METHODS).map(([name, methods]) => [name, formatterClass(name, methods.split(" "))]);
  define(globalThis, {
    Intl: {
      ...Object.fromEntries(classes),
      Locale,
      getCanonicalLocales: (locales: unknown) => callHost("intlStatic", null, "getCanonicalLocales", locales),
      supportedValuesOf: (key: unknown) => callHost("intlStatic", null, "supportedValuesOf", key),
    },
  });
  installDate();
  askHostFor(Number.prototype, "toLocaleString");
  askHostFor(BigInt.prototype, "toLocaleString");
  askHostFor(String.prototype, "toLocaleUpperCase toLocaleLowerCase");
  define(String.prototype, {
    localeCompare(other: unknown, locales?: unknown, options?: unknown) {
      const pair = [{ value: String(this) }, { value: String(other) }];
      return callHost("intlCall", stringify(["Collator", locales, options]), "compare", pair);
    },
  });
  define(Array.prototype as { toLocaleString(...args: unknown[]): string }[], {
    toLocaleString(...args: unknown[]) {
      return Array.from(this, (item) => item?.toLocaleString(...args) ?? "").join();
    },
  });
}
