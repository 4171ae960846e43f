// `innerText` under a browser's default styles and the elements' own `style` attributes.
// https://html.spec.whatwg.org/multipage/dom.html#rendered-text-collection-steps
import { readLayout } from "./browser-only.ts";
import { defineGetter } from "./define.ts";

const UNRENDERED = /^(?:script|style|template|head|noscript|textarea|datalist|iframe)$/;
const BLOCK =
  /^(?:address|article|aside|blockquote|caption|d[dlt]|details|dialog|div|fieldset|fig(?:caption|ure)|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|option|pre|section|summary|table|tr)$/;

/** Text that is kept as it is, text whose spaces collapse, or the least number of line breaks. */
type TextPiece = { kept: string } | string | number;

function lineBreaksAround(localName: string): number {
  if (localName === "p") return 2;
  return BLOCK.test(localName) ? 1 : 0;
}

function collect(parent: Element, pieces: TextPiece[], keepsSpaces: boolean): void {
  for (const node of parent.childNodes) {
    if (node instanceof Text) pieces.push(keepsSpaces ? { kept: node.data } : node.data);
    if (!(node instanceof HTMLElement)) continue;
    const { localName } = node;
    const isClosed = localName === "dialog" && !node.hasAttribute("open");
    if (node.hidden || isClosed || UNRENDERED.test(localName) || node.style.display === "none") continue;
    const breaks = lineBreaksAround(localName);
    if (localName === "br") pieces.push({ kept: "\n" });
    if (breaks) pieces.push(breaks);
    collect(node, pieces, keepsSpaces || localName === "pre");
    if (breaks) pieces.push(breaks);
    if (/^t[dh]$/.test(localName) && node.nextElementSibling) pieces.push({ kept: "\t" });
  }
}

function render(pieces: TextPiece[]): string {
  let text = "";
  let breaks = 0;
  let hasSpace = false;
  let atLineStart = true;
  const write = (word: string): void => {
    const isBreak = /^[\n\t]$/.test(word);
    if (breaks > 0 && text) text += "\n".repeat(breaks);
    else if (hasSpace && !atLineStart && !isBreak) text += " ";
    text += word;
    breaks = 0;
    hasSpace = false;
    atLineStart = isBreak;
  };
  for (const piece of pieces) {
    if (typeof piece === "number") breaks = Math.max(breaks, piece);
    else if (typeof piece === "object") write(piece.kept);
    else {
      const collapsed = piece.replace(/[\t\n\f\r ]+/g, " ");
      const words = collapsed.replace(/^ | $/g, "");
      hasSpace ||= collapsed.startsWith(" ");
      if (words) write(words);
      hasSpace ||= collapsed.endsWith(" ");
    }
  }
  return text;
}

export function installInnerText(): void {
  defineGetter(HTMLElement.prototype, "innerText", (element) => {
    if (!element.isConnected || element.hidden || UNRENDERED.test(element.localName)) return element.textContent;
    // A style sheet could hide some of its children.
    if (element.firstElementChild && document.querySelector('style, link[rel="stylesheet"]')) readLayout();
    const pieces: TextPiece[] = [];
    collect(element, pieces, element.closest("pre") !== null);
    return render(pieces);
  });
}
