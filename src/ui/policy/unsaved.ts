// What is typed in a policy editor and not saved yet. All else there saves by itself, so it looks saved too.
import { onCleanup } from "../kit/dom.ts";

/** Saves what is typed, if anything is, and gives the reason where it cannot. */
type Save = () => string | undefined;

const savers = new WeakMap<Element, Save>();

export function holdsTyped(element: HTMLElement, save: Save): HTMLElement {
  savers.set(element, save);
  return element;
}

/** Saves all that is typed inside an element, and gives the reasons for what could not be. */
export function saveTyped(within: Element): string[] {
  return [...within.querySelectorAll("*")].flatMap((element) => savers.get(element)?.() ?? []);
}

/** Runs when the element is hidden, as on a change of tab, and when its view is taken down. */
export function onLeave(element: Element, leave: () => void): void {
  let isShown = false;
  const observer = new ResizeObserver(() => {
    const wasShown = isShown;
    isShown = element.checkVisibility();
    if (wasShown && !isShown) leave();
  });
  observer.observe(element);
  onCleanup(() => {
    observer.disconnect();
    if (isShown) leave();
  });
}
