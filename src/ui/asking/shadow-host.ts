// A place for Gangway's dialogs on someone else's page, where neither side's styles reach the other.
import { el } from "../kit/dom.ts";

/** The dialogs' style sheet, which the build puts here. */
declare const GANGWAY_STYLES: string;

export function createShadowHost(closed: AbortSignal): ShadowRoot {
  const host = el("div", { "data-gangway": true });
  const root = host.attachShadow({ mode: "open" });
  // A constructed sheet needs no 'unsafe-inline'. `!important` on the host beats the page's own rules for it.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(
    `${GANGWAY_STYLES}:host{all:initial!important;display:contents!important}dialog{color-scheme:light dark}`,
  );
  root.adoptedStyleSheets = [sheet];
  if (!closed.aborted) document.body.append(host);
  closed.addEventListener("abort", () => host.remove());
  return root;
}
