// Which option of a `<select>` is selected. happy-dom works that out for each option that is added, which is
// quadratic, and picks the wrong one of two. Here it is worked out when someone asks.
// https://html.spec.whatwg.org/multipage/form-elements.html#selectedness-setting-algorithm
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import { define, defineGetter } from "./define.ts";

const STALE = Symbol("stale");

const optionsOf = (select: HTMLSelectElement): HTMLOptionElement[] => [...select.querySelectorAll("option")];

const isSelected = (option: HTMLOptionElement): boolean => Reflect.get(option, symbols.selectedness) === true;

function choose(select: HTMLSelectElement, chosen: HTMLOptionElement | undefined): void {
  Reflect.set(select, STALE, false);
  for (const option of optionsOf(select)) Reflect.set(option, symbols.selectedness, option === chosen);
}

function refresh(select: HTMLSelectElement | null): void {
  if (!select || !Reflect.get(select, STALE) || select.multiple) return;
  const options = optionsOf(select);
  const isDropDown = !(Number(select.getAttribute("size")) > 1);
  const isEnabled = (option: HTMLOptionElement): boolean => !option.disabled && !option.closest("optgroup[disabled]");
  choose(select, options.findLast(isSelected) ?? (isDropDown ? options.find(isEnabled) : undefined));
}

function selectedOptions(select: HTMLSelectElement): HTMLOptionElement[] {
  refresh(select);
  return optionsOf(select).filter(isSelected);
}

export function installSelect(): void {
  define(HTMLSelectElement.prototype, {
    [symbols.updateSelectedness](chosen?: HTMLOptionElement) {
      if (chosen && !this.multiple) choose(this, chosen);
      else Reflect.set(this, STALE, true);
    },
    get selectedOptions() {
      const options = selectedOptions(this as HTMLSelectElement);
      return Object.assign(options, { item: (index: number) => options[index] ?? null });
    },
    get value() {
      return selectedOptions(this)[0]?.value ?? "";
    },
    set value(value: unknown) {
      choose(
        this,
        optionsOf(this).find((option) => option.value === String(value)),
      );
    },
    get selectedIndex() {
      refresh(this);
      return optionsOf(this).findIndex(isSelected);
    },
    set selectedIndex(index: number) {
      choose(this, optionsOf(this)[index]);
    },
  });
  defineGetter(HTMLOptionElement.prototype, "selected", (option) => {
    refresh(Reflect.get(option, symbols.selectNode) as HTMLSelectElement | null);
    return isSelected(option);
  });

  const collapsed = ({ textContent }: Element): string =>
    textContent.replace(/[\t\n\f\r ]+/g, " ").replace(/^ | $/g, "");
  defineGetter(HTMLOptionElement.prototype, "text", collapsed);
  defineGetter(HTMLOptionElement.prototype, "value", (option) => option.getAttribute("value") ?? collapsed(option));
}
