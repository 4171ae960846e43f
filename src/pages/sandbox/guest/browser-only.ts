// What only a browser has. Each exists, so that a page takes the path that it would in Chrome, and says when it is used.
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import { define, defineGetter, follow } from "./define.ts";
import { need, tell } from "./host.ts";

function lacking(what: string): () => never {
  return function () {
    need(what);
    throw new DOMException(`The sandbox lacks ${what}.`, "NotSupportedError");
  };
}

const methodsLacking = (what: string, names: string): object =>
  Object.fromEntries(names.split(" ").map((name) => [name, lacking(what)]));

/** Signs, in a tool's source, that it will need a browser once it is called. */
const SIGNS: [RegExp, string][] = [
  [/\.getContext\(|OffscreenCanvas/, "a canvas"],
  [/\bnew WebSocket\b/, "a WebSocket"],
  [/\bnew EventSource\b/, "an EventSource"],
  [/\bnew (?:Shared)?Worker\b/, "a worker"],
  [/\bTemporal\.[A-Z]/, "Temporal"],
  [/\bRegExp\.\$\d/, "RegExp.$1"],
  [/\bindexedDB\b/, "IndexedDB"],
  [/\bWebAssembly\./, "WebAssembly"],
  [/(?:getBoundingClientRect|getComputedStyle)\(|\.(?:offset|client)(?:Width|Height)\s*[^\s;]/, "layout"],
];

export function foreseeNeeds(execute: unknown): void {
  const source = Function.prototype.toString.call(execute);
  for (const [sign, what] of SIGNS) if (sign.test(source)) need(what);
}

let layoutReported = false;

/** Pages measure themselves all the time, and it matters only in a call. So it is reported once a call. */
export function watchLayoutAnew(): void {
  layoutReported = false;
}

export function readLayout(): void {
  if (!layoutReported) tell({ type: "layout-read" });
  layoutReported = true;
}

/** A frame's tools count as the page's where it is same-origin or is allowed them. */
function checkFrame(frame: HTMLIFrameElement): void {
  const source = frame.getAttribute("src") ?? "";
  const isOwn =
    source !== "" &&
    URL.canParse(source, document.baseURI) &&
    new URL(source, document.baseURI).origin === location.origin;
  if (
    frame.isConnected &&
    (isOwn || frame.hasAttribute("srcdoc") || /\btools\b/.test(frame.getAttribute("allow") ?? ""))
  ) {
    need("a frame");
  }
}

export function installBrowserOnly(): void {
  define(globalThis, {
    WebSocket: Object.assign(lacking("a WebSocket"), { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 }),
    EventSource: lacking("an EventSource"),
    ...methodsLacking("a worker", "Worker SharedWorker"),
    ...methodsLacking("a canvas", "OffscreenCanvas Path2D"),
    ...methodsLacking("audio", "AudioContext OfflineAudioContext"),
    ...methodsLacking("compression streams", "CompressionStream DecompressionStream"),
    RTCPeerConnection: lacking("WebRTC"),
    indexedDB: methodsLacking("IndexedDB", "open databases deleteDatabase"),
    caches: methodsLacking("the Cache API", "open match has keys delete"),
    WebAssembly: methodsLacking(
      "WebAssembly",
      "instantiate instantiateStreaming compile compileStreaming validate Module Memory",
    ),
  });
  // happy-dom's would keep cookies apart from the page's real ones.
  Reflect.deleteProperty(globalThis, "cookieStore");
  define(globalThis, { cookieStore: methodsLacking("the Cookie Store API", "get getAll set delete addEventListener") });
  define(HTMLCanvasElement.prototype, {
    getContext() {
      need("a canvas");
      return null;
    },
    toDataURL: lacking("a canvas"),
  });

  for (const hook of [symbols.connectedToDocument, symbols.onSetAttribute, symbols.onRemoveAttribute]) {
    Reflect.deleteProperty(HTMLIFrameElement.prototype, hook);
    follow(HTMLIFrameElement.prototype, hook, checkFrame);
  }
  for (const name of ["contentWindow", "contentDocument"]) {
    defineGetter(HTMLIFrameElement.prototype, name, () => {
      need("a frame");
      return null;
    });
  }

  define(HTMLElement.prototype, { attachInternals: lacking("ElementInternals") });
  for (let group = 1; group <= 9; group++) defineGetter(RegExp, `$${group}`, lacking("RegExp.$1"));

  follow(globalThis, "getComputedStyle", readLayout);
  follow(Element.prototype, "getBoundingClientRect", readLayout);
  for (const name of ["offsetWidth", "offsetHeight", "clientWidth", "clientHeight"]) {
    defineGetter(HTMLElement.prototype, name, () => {
      readLayout();
      return 0;
    });
  }
}
