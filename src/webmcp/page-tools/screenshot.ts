import { domToPng } from "modern-screenshot";

const LONGEST_SIDE = 4096;

/** A PNG in base64, drawn from a copy of the element that lacks whatever is left out. */
export async function screenshot(element: Element, leaveOut: (element: Element) => boolean): Promise<string> {
  // Frames are other documents, and so are outside the root.
  const filter = (node: Node): boolean =>
    !(node instanceof Element && (leaveOut(node) || node instanceof HTMLIFrameElement));
  // Embedding web fonts needs an inline style sheet, which a strict CSP refuses.
  const url = await domToPng(element, {
    filter,
    font: false,
    backgroundColor: "Canvas",
    maximumCanvasSize: LONGEST_SIDE,
  });
  return url.slice(url.indexOf(",") + 1);
}
