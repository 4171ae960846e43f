// XMLHttpRequest, on the guest's fetch. happy-dom's has no timeout, and passes through its states out of order.
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import type { PageResponse } from "../messages.ts";
import { define } from "./define.ts";
import { timerFunctions } from "./event-loop.ts";
import { callHost } from "./host.ts";
import { toPageRequest } from "./stand-ins/fetch.ts";

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };

type Head = Pick<PageResponse, "status" | "statusText" | "url"> & { headers: HeadersInit };

export function installXhr(): void {
  class XMLHttpRequest extends EventTarget {
    readyState = STATES.UNSENT;
    status = 0;
    statusText = "";
    responseURL = "";
    responseType = "";
    timeout = 0;
    withCredentials = false;
    readonly upload = new EventTarget();
    /** With this, happy-dom calls `onload` and its like. */
    readonly [symbols.propertyEventListeners] = new Map();

    #request = { method: "GET", url: "", isAsync: true, headers: new Headers() };
    #headers = new Headers();
    #bytes = new Uint8Array();
    #running?: AbortController;

    get responseText(): string {
      return new TextDecoder().decode(this.#bytes);
    }

    get responseXML(): Document | null {
      const type = /html|xml/.exec(this.#headers.get("content-type") ?? "")?.[0];
      return type ? new DOMParser().parseFromString(this.responseText, `text/${type as "html" | "xml"}`) : null;
    }

    get response(): unknown {
      if (this.responseType === "arraybuffer") return this.#bytes.buffer;
      if (this.responseType === "blob")
        return new Blob([this.#bytes], { type: this.#headers.get("content-type") ?? "" });
      if (this.responseType === "document") return this.responseXML;
      try {
        return this.responseType === "json" ? JSON.parse(this.responseText) : this.responseText;
      } catch {
        return null;
      }
    }

    open(method: string, url: string | URL, isAsync = true): void {
      this.#running?.abort();
      this.#running = undefined;
      this.#request = { method, url: new URL(String(url), document.baseURI).href, isAsync, headers: new Headers() };
      this.status = 0;
      this.#headers = new Headers();
      this.#bytes = new Uint8Array();
      this.#enter(STATES.OPENED);
    }

    setRequestHeader(name: string, value: unknown): void {
      this.#request.headers.append(name, String(value));
    }

    overrideMimeType(): void {}

    getResponseHeader(name: string): string | null {
      return this.#headers.get(name);
    }

    getAllResponseHeaders(): string {
      return Array.from(this.#headers, ([name, value]) => `${name.toLowerCase()}: ${value}\r\n`).join("");
    }

    send(body?: BodyInit | null): void {
      const { method, url, isAsync, headers } = this.#request;
      const running = new AbortController();
      this.#running = running;
      const credentials = this.withCredentials ? "include" : "same-origin";
      const request = new Request(url, {
        method,
        headers,
        credentials,
        signal: running.signal,
        body: /^(?:GET|HEAD)$/i.test(method) ? null : body,
      });
      if (!isAsync) return this.#sendNow(request);
      this.#fire("loadstart");
      const fail = (type: string): void => {
        if (this.#running === running) this.#end(type);
      };
      const timer = this.timeout > 0 && timerFunctions.setTimeout(() => fail("timeout"), this.timeout);
      ownFetch(request)
        .then(async (response) => [response, new Uint8Array(await response.arrayBuffer())] as const)
        .then(
          (parts) => this.#running === running && this.#receive(...parts),
          () => fail("error"),
        )
        .finally(() => timerFunctions.clearTimeout(timer));
    }

    abort(): void {
      if (this.#running) this.#end("abort");
      this.readyState = STATES.UNSENT;
    }

    #sendNow(request: Request): void {
      let response: PageResponse;
      try {
        response = callHost("fetchNow", toPageRequest(request));
      } catch {
        this.readyState = STATES.DONE;
        throw new DOMException(`Failed to load '${request.url}'.`, "NetworkError");
      }
      this.#receive(response, Uint8Array.fromBase64(response.body));
    }

    #receive({ status, statusText, url, headers }: Head, bytes: Uint8Array<ArrayBuffer>): void {
      Object.assign(this, { status, statusText, responseURL: url });
      this.#headers = new Headers(headers);
      this.#enter(STATES.HEADERS_RECEIVED);
      this.#bytes = bytes;
      this.#enter(STATES.LOADING);
      this.#fire("progress");
      this.#end("load");
    }

    #end(type: string): void {
      this.#running?.abort();
      this.#running = undefined;
      this.#enter(STATES.DONE);
      this.#fire(type);
      this.#fire("loadend");
    }

    #enter(state: number): void {
      this.readyState = state;
      this.dispatchEvent(new Event("readystatechange"));
    }

    #fire(type: string): void {
      this.dispatchEvent(new ProgressEvent(type, { loaded: this.#bytes.length, total: this.#bytes.length }));
    }
  }

  // A page's own `fetch` may be built on XMLHttpRequest.
  const ownFetch = fetch;
  const handlers = "readystatechange loadstart progress load error abort timeout loadend".split(" ");
  Object.assign(XMLHttpRequest.prototype, STATES, Object.fromEntries(handlers.map((type) => [`on${type}`, null])));
  define(globalThis, { XMLHttpRequest: Object.assign(XMLHttpRequest, STATES) });
}
