// How a server's requests travel: by the platform's `fetch`, or through the launcher's relay.
import { signal, type Signal } from "@preact/signals-core";
import { BridgeError } from "../base/errors.ts";
import type { WebPage } from "../base/platform.ts";
import type { Fetch } from "../base/protocol.ts";
import type { WireInit } from "./wire.ts";

/**
 * If a reused connection drops before any header, Chromium sends a "plain" request again, and a page can neither see
 * nor stop that. It cannot do so with a "streamed" body, which needs HTTP/2, and the "relay" never does.
 */
export type Carrier = "relay" | "streamed" | "plain";

/** One request that must take a certain carrier. The route notes on it what came back. */
export interface Trip {
  readonly carrier: Carrier;
  /** Absent until a response has come. */
  status?: number;
  hadCredentials?: boolean;
}

export interface RouteOptions {
  url: string;
  direct: Fetch;
  /** Absent where `direct` is not a browser's `fetch`. */
  page?: WebPage;
  relay?: Fetch;
  startsRelayed: boolean;
  hasCredentials: () => boolean;
}

const explains = (response: Response): boolean => response.headers.has("www-authenticate");

export class Route {
  readonly options: RouteOptions;
  /** Whether all its requests go through the launcher. */
  readonly relayed: Signal<boolean>;
  /** The carrier that has been seen to work, and has not failed since. */
  proven: Carrier | undefined;
  readonly refused = new Set<Carrier>();

  constructor(options: RouteOptions) {
    this.options = options;
    this.relayed = signal(options.relay !== undefined && options.startsRelayed);
  }

  /** Whether requests are the browser's own, which it may resend, and for which it has few connections. */
  get isBrowsers(): boolean {
    return this.options.page !== undefined && !this.relayed.peek();
  }

  readonly fetch = async (url: string, init: WireInit = {}): Promise<Response> => {
    if (init.trip) return this.#carry(init.trip, url, init);
    const { direct, relay } = this.options;
    if (relay && this.relayed.peek()) return relay(url, init);
    const response = await direct(url, init);
    if (!relay || response.status !== 401 || explains(response)) return response;
    // CORS may be hiding the challenge. Whatever may write has a trip, so this is safe to send again.
    const second = await relay(url, init).catch(() => response);
    if (explains(second) || second.status !== 401) this.relayed.value = true;
    return second;
  };

  async #carry(trip: Trip, url: string, init: WireInit): Promise<Response> {
    const { direct, relay, page, hasCredentials } = this.options;
    // The credentials send a request again after a redirect or a new token, on the word of a refusal.
    if (trip.carrier === "plain" && trip.status !== undefined)
      throw new BridgeError("http", "The server turned the request away.");
    const send = { relay, streamed: page?.fetchStreamed, plain: direct }[trip.carrier]!;
    trip.hadCredentials = hasCredentials();
    let response: Response | undefined;
    try {
      response = await send(url, init);
      trip.status = response.status;
      return response;
    } finally {
      if (!response?.ok && this.proven === trip.carrier) this.proven = undefined;
    }
  }
}
