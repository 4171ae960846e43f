// Named values in text that is not JSON, and which of them the rules hide.
import type { Place } from "../place.ts";
import type { Matcher } from "../rules.ts";
import { fold } from "../selectors.ts";
import type { Span } from "../spans.ts";

export interface Field {
  /** A number for a list's item. */
  name: string | number;
  /** The name that a neighbour gives it, as in `<add key="password" value="…">`. */
  label?: string;
  /** It comes earlier in the same list. */
  parent?: Field;
  /** Noted as the rules are followed. */
  place?: Place;
  /** Where its value starts. */
  start: number;
  /** Its value has no quotes, and is not an environment variable's. */
  mayBeCode?: boolean;
  /** It may take a scan, so it is asked only of a field that a rule names. */
  value?: () => Span | undefined;
}

/** The names whose value is the name of the `value` beside them. */
export const isLabel = (name: Field["name"]): boolean => /^(?:name|key)$/i.test(String(name));

/** The names that hold others, whole and in their parts. */
function holdersIn(lists: Field[][]): Set<string> {
  const names = new Set<string>();
  for (const fields of lists) for (const { parent } of fields) if (parent) names.add(String(parent.name));
  return new Set([...names].flatMap((name) => [name, ...name.split(/[.\s]/)]).map(fold));
}

/** Each list holds one reader's fields, in the order of the text. */
export function hiddenValues(text: string, lists: Field[][], matcher: Matcher): Span[] {
  const root = matcher.rootOfText(holdersIn(lists));
  const spans: Span[] = [];
  for (const fields of lists) {
    let hiddenTo = 0;
    for (const field of fields) {
      const outer = field.parent?.place ?? root;
      const place = field.label ? outer.at(field.name).or(outer.at(field.label)) : outer.at(field.name);
      field.place = place;
      // What is hidden is not scanned again, which keeps the time linear.
      const span = place.isNamed && field.start >= hiddenTo ? field.value?.() : undefined;
      if (!span || !place.hides(text.slice(...span), field.mayBeCode)) continue;
      spans.push(span);
      hiddenTo = span[1];
    }
  }
  return spans;
}
