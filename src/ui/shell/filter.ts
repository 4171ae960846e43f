import { words } from "../../base/text.ts";

export interface Described {
  name: string;
  title?: string;
  description?: string;
}

/** Words hold only letters and digits, so each is a safe pattern. */
export function searchTerms(query: string): RegExp[] {
  return words(query).map((word) => new RegExp(word, "i"));
}

/**
 * The items that hold every word of the query, those that hold them in the name first. Words match inside longer
 * ones, so "big text" finds `big_text` and `bigText`. It keeps no index: 5,000 items take a few milliseconds.
 */
export function filterItems<T>(items: readonly T[], query: string, describe: (item: T) => Described): readonly T[] {
  const terms = query ? searchTerms(query) : [];
  if (terms.length === 0) return items;
  const typed = query.trim().toLowerCase();
  const exact: T[] = [];
  const byName: T[] = [];
  const byText: T[] = [];
  for (const item of items) {
    const { name, title = "", description = "" } = describe(item);
    if (terms.every((term) => term.test(name))) {
      if (name.toLowerCase() === typed) exact.push(item);
      else byName.push(item);
    } else if (terms.every((term) => term.test(name) || term.test(title) || term.test(description))) {
      byText.push(item);
    }
  }
  return exact.concat(byName, byText);
}
