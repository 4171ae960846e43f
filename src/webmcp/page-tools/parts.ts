import { isPrivate, isShown } from "./confine.ts";
import { readElement } from "./read.ts";

const SECTIONS = '[data-section], section, article, aside, form, [role="region"]';

function nameOf(element: Element): string {
  const heading = element.querySelector("h1, h2, h3, h4, legend");
  const names = ["data-section", "aria-label", "name", "id"].map((attribute) => element.getAttribute(attribute));
  return (names.find(Boolean) ?? (heading ? readElement(heading) : "")).trim();
}

/** The visible parts that match a selector, by name. The root itself is "page". Agents never give a selector. */
export function namedParts(root: Element, selector = SECTIONS): (readonly [string, Element])[] {
  const parts = [...root.querySelectorAll(selector)].map((element) => [nameOf(element), element] as const);
  const whole = selector === SECTIONS || root.matches(selector) ? [["page", root] as const] : [];
  return [...whole, ...parts].filter(([name, element]) => name && !isPrivate(element) && isShown(element));
}
