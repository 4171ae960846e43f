// happy-dom gives every node a dozen maps, which most nodes never use. The build takes them out of its constructors,
// and they are made here on first use, which halves the time and the memory that a document takes.
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import HappyEventTarget from "happy-dom/lib/event/EventTarget.js";
import HappyElement from "happy-dom/lib/nodes/element/Element.js";
import HappyNode from "happy-dom/lib/nodes/node/Node.js";
import { define } from "./define.ts";

const CACHES =
  "querySelector querySelectorAll matches elementsByTagName elementsByTagNameNS elementByTagName elementById".split(
    " ",
  );

function defineLazily(prototype: object, key: symbol, create: () => unknown): void {
  const keep = (owner: object, value: unknown): unknown => {
    Object.defineProperty(owner, key, { value, writable: true, configurable: true });
    return value;
  };
  define(prototype, {
    get [key]() {
      return keep(this, create());
    },
    set [key](value: unknown) {
      keep(this, value);
    },
  });
}

export function installLazyFields(): void {
  for (const key of [symbols.listeners, symbols.listenerOptions]) {
    defineLazily(HappyEventTarget.prototype, key, () => ({ bubbling: new Map(), capturing: new Map() }));
  }
  defineLazily(HappyNode.prototype, symbols.cache, () => ({
    ...Object.fromEntries(CACHES.map((name) => [name, new Map()])),
    computedStyle: null,
  }));
  defineLazily(HappyElement.prototype, symbols.pointerCaptures, () => new Set());
  defineLazily(HappyElement.prototype, symbols.propertyEventListeners, () => new Map());
}
