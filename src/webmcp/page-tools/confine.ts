// What the kit may touch: named parts of one root, less anything private.
import { looksSecret } from "../../secrets/names.ts";

/** Gangway's own dialogs, what the site marks, and fields that hold a secret even while they show it. */
const PRIVATE =
  '[data-gangway], [data-gangway-private], input[type="password" i], [autocomplete*="password" i], [autocomplete*="one-time-code" i], [autocomplete*="cc-" i]';

export function isPrivate(element: Element): boolean {
  const name = element.matches("input, textarea") ? (element.getAttribute("name") ?? element.id) : "";
  return element.closest(PRIVATE) !== null || looksSecret(name) || /card.?n(?:um|o\b)/i.test(name);
}

export function isShown(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // An element with `display: contents` has no box of its own, and shows wherever its parent does.
  return (
    getComputedStyle(element).display === "contents" && element.parentElement !== null && isShown(element.parentElement)
  );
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
