const PATIENCE_MS = 2000;

export const FIRST_CONTROL = ".split-detail form :is(input, select, textarea, [type=submit])";

/** Focuses a part of the open tab once it is there, as its code may still be loading. It leaves a focus that has moved. */
export function focusWhenShown(selector: string): void {
  const from = document.activeElement;
  const tryFocus = (): void => {
    const target = document.querySelector<HTMLElement>(`.panel:not([hidden]) ${selector}`);
    if (!target) return;
    observer.disconnect();
    if (document.activeElement === from || document.activeElement === document.body) target.focus();
  };
  const observer = new MutationObserver(tryFocus);
  observer.observe(document.body, { childList: true, subtree: true });
  setTimeout(() => observer.disconnect(), PATIENCE_MS);
  tryFocus();
}
