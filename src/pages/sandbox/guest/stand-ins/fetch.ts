// Takes the place of happy-dom's network layer, under its `fetch`.
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import { abortable } from "../../../../base/async.ts";
import type { PageRequest, PageResponse } from "../../messages.ts";
import { askHost, callHost } from "../host.ts";
import { objectUrls } from "../object-urls.ts";
import { Buffer } from "./node.ts";

interface Options {
  url: string | URL | Request;
  init?: RequestInit;
}

const bytesOf = (base64: string): Uint8Array<ArrayBuffer> => new Buffer(Uint8Array.fromBase64(base64).buffer);

export function toPageRequest(request: Request, streamed?: Uint8Array): PageRequest {
  const { url, method, mode, credentials, redirect } = request;
  const body = streamed ?? (Reflect.get(request, symbols.bodyBuffer) as Uint8Array | null);
  return { url, method, mode, credentials, redirect, headers: [...request.headers], body: body?.toBase64() };
}

function localBody(url: string): Blob | undefined {
  const [, type, data] = /^data:([^,]*),([^#]*)/s.exec(url) ?? [];
  if (type === undefined) return objectUrls.get(url);
  const text = decodeURIComponent(data ?? "");
  return new Blob([type.endsWith(";base64") ? bytesOf(text) : text], { type: type.replace(/;base64$/, "") });
}

export class Fetch {
  readonly #request: Request;

  constructor({ url, init }: Options) {
    this.#request = new Request(url instanceof Request ? url : new URL(String(url), document.baseURI).href, init);
  }

  async send(): Promise<Response> {
    const request = this.#request;
    request.signal.throwIfAborted();
    const local = localBody(request.url);
    if (local) return new Response(local);
    const isStream = !Reflect.get(request, symbols.bodyBuffer) && request.body;
    const outgoing = toPageRequest(request, isStream ? new Uint8Array(await request.arrayBuffer()) : undefined);
    const asking = askHost<PageResponse>((id) => callHost("fetch", id, outgoing)).catch(() => {
      // As in a browser, the page does not learn why.
      throw new TypeError("Failed to fetch");
    });
    const { body, headers, ...fields } = await abortable(asking, request.signal);
    return Object.assign(new Response(body ? bytesOf(body) : null, { ...fields, headers }), fields);
  }
}
