// Building elements and binding them to signals. Strings always go in as text.
import { computed, effect, Signal, untracked, type ReadonlySignal } from "@preact/signals-core";

/** A value, or a signal or function that gives it afresh whenever the signals that it reads change. */
export type Live<T> = T | ReadonlySignal<T> | (() => T);

export type Child = Node | Live<string | number> | null | undefined | false | readonly Child[];

type Handlers<E> = {
  [K in keyof HTMLElementEventMap as `on${K}`]?: (event: HTMLElementEventMap[K] & { currentTarget: E }) => unknown;
};

/** `on…` listens, `value` and `checked` set the property, and all else is an attribute. */
export type Props<E> = Handlers<E> & Record<string, unknown>;

let cleanups: (() => void)[] | undefined;

/** Runs when the view that is being built is taken down. */
export function onCleanup(cleanup: () => void): void {
  cleanups?.push(cleanup);
}

/** An effect that lasts as long as the view that is being built. */
export function watch(run: () => void | (() => void)): void {
  onCleanup(effect(run));
}

/** Builds a view, and returns it with the function that ends its bindings. */
export function scoped<T>(build: () => T): [view: T, dispose: () => void] {
  const outer = cleanups;
  const own: (() => void)[] = [];
  cleanups = own;
  try {
    return [untracked(build), () => own.splice(0).forEach((cleanup) => cleanup())];
  } finally {
    cleanups = outer;
  }
}

function bind<T>(source: Live<T>, apply: (value: T) => void): void {
  if (source instanceof Signal) watch(() => apply(source.value as T));
  else if (typeof source === "function") watch(() => apply((source as () => T)()));
  else apply(source as T);
}

function toNodes(child: Child): Node[] {
  if (child === null || child === undefined || child === false) return [];
  if (child instanceof Node) return [child];
  if (Array.isArray(child)) return child.flatMap(toNodes);
  const text = new Text();
  bind(child as Live<string | number>, (value) => (text.data = String(value)));
  return [text];
}

function assign(element: Element, name: string, value: unknown): void {
  if (name === "value" || name === "checked") {
    // Writing an equal value would move the caret.
    if (Reflect.get(element, name) !== value) Reflect.set(element, name, value ?? "");
  } else if (value === undefined || value === null || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : `${value as string}`);
  }
}

function fill<E extends Element>(element: E, props: Record<string, unknown>, children: Child[]): E {
  // Children first, so that a select's value finds its option.
  for (const node of toNodes(children)) element.append(node);
  for (const [name, value] of Object.entries(props)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value as EventListener);
    else bind(value, (current) => assign(element, name, current));
  }
  return element;
}

export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  props: Props<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(document.createElement(tag), props, children);
}

export function svg(tag: keyof SVGElementTagNameMap, props: Props<SVGElement> = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/** Shows `render(key)`, built anew only when the key changes. What it replaces has its bindings ended. */
export function swap<K>(key: () => K, render: (key: K) => Child): HTMLElement {
  const slot = el("div", { class: "slot" });
  const current = computed(key);
  watch(() => {
    const value = current.value;
    const [nodes, dispose] = scoped(() => toNodes(render(value)));
    slot.replaceChildren(...nodes);
    return dispose;
  });
  return slot;
}

/** Shows a view while there is a value for it. */
export function when<K>(key: () => K | undefined | null | false, render: (key: K) => Child): HTMLElement {
  return swap(key, (value) => (value ? render(value) : null));
}

let lastId = 0;

export function uniqueId(prefix: string): string {
  return `${prefix}-${++lastId}`;
}
