import { isPrivate, isShown } from "./confine.ts";

function fieldText(field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement): string {
  const isToggle = field instanceof HTMLInputElement && (field.type === "checkbox" || field.type === "radio");
  return ` [${field.name || field.type}: ${isToggle ? field.checked : JSON.stringify(field.value)}] `;
}

export function textOf(node: Node): string {
  if (node instanceof Text) return node.data.replace(/\s+/g, " ");
  if (!(node instanceof Element) || isPrivate(node) || !isShown(node)) return "";
  if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement || node instanceof HTMLSelectElement)
    return fieldText(node);
  if (node instanceof HTMLImageElement) return node.alt;
  const inner = Array.from(
    node.matches("details:not([open])") ? node.querySelectorAll(":scope > summary") : node.childNodes,
    textOf,
  ).join("");
  const { display } = getComputedStyle(node);
  if (display === "table-cell") return `${inner} | `;
  return node instanceof HTMLBRElement || !/^inline|contents/.test(display) ? `\n${inner}\n` : inner;
}

/** What a person sees in an element, with the values of its fields. */
export function readElement(element: Element): string {
  return textOf(element)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
}
