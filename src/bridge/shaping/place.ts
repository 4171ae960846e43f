// Following keys and paths down through a value.
import { escapeRegExp, words } from "../../base/text.ts";
import { looksSecret } from "../../secrets/names.ts";
import { couldBeSecret, namesSecret } from "./common-secrets.ts";
import { ANY, ANY_DEPTH, fold } from "./selectors.ts";

/** The index of an item in a text, where items are not counted. It matches any index. */
export const SOME_INDEX = -1;
/** The step that takes any name of a secret. No rule can spell it. */
export const SECRET_NAME = ".secret";

const LONGEST_NAME = 200;
const MOST_REMEMBERED = 2000;

export interface Selector {
  steps: string[];
  /** Its names also match with a prefix, as `password` does `DB_PASSWORD`. */
  takesPrefix: boolean;
}

let lastId = 0;

/** What is left of a selector. */
interface Rest {
  id: number;
  step: string;
  matches: (name: string) => boolean;
  next?: Rest;
}

/** `Work email` and `SMTP_EMAIL` end in `email`. `customer_id` is another thing than `id`, unless both are secrets. */
function endsIn(name: string, step: string): boolean {
  const wanted = fold(step);
  if (!fold(name).endsWith(wanted)) return false;
  const isCapitals = !/(?:^|\s)\S*\p{Ll}\S*$/u.test(name);
  if (looksSecret(step) && (isCapitals || looksSecret(name))) return true;
  const parts = isCapitals ? words(name) : name.split(/\s+/);
  return parts.some((_part, index) => fold(parts.slice(index).join("")) === wanted);
}

function nameTest(step: string, takesPrefix: boolean): Rest["matches"] {
  if (step === SECRET_NAME) return namesSecret;
  const wanted = fold(step);
  const glob = step.includes("*") ? new RegExp(`^${wanted.split(/\*+/).map(escapeRegExp).join(".*")}$`) : undefined;
  return (name) =>
    fold(name) === wanted ||
    (name.length <= LONGEST_NAME && (glob ? glob.test(fold(name)) : takesPrefix && endsIn(name, step)));
}

function advance(rest: Rest, key: string | number): Rest[] {
  const { step, next } = rest;
  if (!next) return [];
  if (step === ANY_DEPTH) return next.next ? [rest, ...advance(next, key)] : [next];
  if (step === ANY) return [next];
  if (typeof key === "string") return rest.matches(key) ? [next] : [];
  // `items.card` is how people write `items[*].card`.
  if (!/^\d+$/.test(step)) return [rest];
  return key === SOME_INDEX || key === Number(step) ? [next] : [];
}

/** A place in a value, known by what is left of the selectors that lead to it. Equal places are one object. */
export class Place {
  /** Whether a rule's last step took it. Its value may stay all the same: see `hides`. */
  readonly isNamed: boolean;
  readonly #isNamedByPerson: boolean;
  readonly #rests: Rest[];
  readonly #known: Map<string, Place>;
  readonly #inner = new Map<string | number, Place>();

  private constructor(rests: Rest[], known: Map<string, Place>) {
    this.#rests = rests;
    this.#known = known;
    this.isNamed = rests.some(({ next }) => !next);
    this.#isNamedByPerson = rests.some(({ next, step }) => !next && step !== SECRET_NAME);
  }

  static root(selectors: Selector[]): Place {
    const chain = ({ steps, takesPrefix }: Selector): Rest =>
      steps.reduceRight<Rest>((next, step) => ({ id: ++lastId, step, matches: nameTest(step, takesPrefix), next }), {
        id: ++lastId,
        step: steps.at(-1) ?? "",
        matches: () => false,
      });
    return new Place(selectors.filter(({ steps }) => steps.length > 0).map(chain), new Map());
  }

  hides(value: unknown, mayBeCode = false): boolean {
    return this.#isNamedByPerson || (this.isNamed && couldBeSecret(value, mayBeCode));
  }

  at(key: string | number): Place {
    let place = this.#inner.get(key);
    if (place) return place;
    // `user.email` and `user[email]` are one name, or two.
    const parts = typeof key === "string" && key.length <= LONGEST_NAME ? key.split(/[.[\]]/).filter(Boolean) : [];
    const follow = (rests: Rest[], part: string | number): Rest[] => [
      ...new Set(rests.flatMap((rest) => advance(rest, part))),
    ];
    place = this.#of([...follow(this.#rests, key), ...(parts.length > 1 ? parts.reduce(follow, this.#rests) : [])]);
    if (this.#inner.size < MOST_REMEMBERED) this.#inner.set(key, place);
    return place;
  }

  /** A place that is both. */
  or(other: Place): Place {
    return other === this ? this : this.#of([...this.#rests, ...other.#rests]);
  }

  #of(rests: Rest[]): Place {
    const distinct = [...new Set(rests)];
    const id = distinct
      .map((rest) => rest.id)
      .sort((one, other) => one - other)
      .join();
    const place = this.#known.get(id) ?? new Place(distinct, this.#known);
    this.#known.set(id, place);
    return place;
  }
}
