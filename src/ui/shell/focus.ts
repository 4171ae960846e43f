const FRAMES_TO_WAIT = 120;

export const FIRST_CONTROL = ".split-detail form :is(input, select, textarea, [type=submit])";

/** Focuses a part of the open tab once it is there, as its code may still be loading. It leaves a focus that has moved. */
export function focusWhenShown(selector: string, from = document.activeElement, framesLeft = FRAMES_TO_WAIT): void {
  if (document.activeElement !== from && document.activeElement !== document.body) return;
  const target = document.querySelector<HTMLElement>(`.panel:not([hidden]) ${selector}`);
  if (target) target.focus();
  else if (framesLeft > 0) requestAnimationFrame(() => focusWhenShown(selector, from, framesLeft - 1));
}
