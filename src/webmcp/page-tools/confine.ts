// What the kit may touch: named parts of one root, less anything private.

/** Gangway's own dialogs, what the site marks, and fields that hold a secret even while they show it. */
const PRIVATE =
  '[data-gangway], [data-gangway-private], input[type="password" i], [autocomplete*="password" i], [autocomplete*="one-time-code" i], [autocomplete*="cc-" i]';

const SECTIONS = '[data-section], section, article, aside, form, [role="region"]';

export function isPrivate(element: Element): boolean {
  return element.closest(PRIVATE) !== null;
}

export function isShown(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";
}

function nameOf(element: Element): string {
  const heading = element.querySelector("h1, h2, h3, h4, legend");
  const names = ["data-section", "aria-label", "name", "id"].map((attribute) => element.getAttribute(attribute));
  return (names.find(Boolean) ?? (heading && !isPrivate(heading) ? heading.textContent : "") ?? "").trim();
}

/** Picks by name, whatever its case, or throws with the names that there are. */
export function pick<T>(what: string, wanted: unknown, choices: (readonly [name: string, choice: T])[]): T {
  const text = String(wanted).trim();
  const found =
    choices.find(([name]) => name === text) ?? choices.find(([name]) => name.toLowerCase() === text.toLowerCase());
  if (found) return found[1];
  const names = [...new Set(choices.map(([name]) => JSON.stringify(name)))];
  throw new Error(
    `There is no ${what} ${JSON.stringify(text)}. ${names.length > 0 ? `Choose one of: ${names.join(", ")}.` : "There are none."}`,
  );
}

/** The visible parts that match a selector, by name. The root itself is "page". Agents never give a selector. */
export function namedParts(root: Element, selector = SECTIONS): (readonly [string, Element])[] {
  const parts = [...root.querySelectorAll(selector)].map((element) => [nameOf(element), element] as const);
  const whole = selector === SECTIONS || root.matches(selector) ? [["page", root] as const] : [];
  return [...whole, ...parts].filter(([name, element]) => name && !isPrivate(element) && isShown(element));
}
