// The core's platform in a browser.
import { deferred, nextTask, onAbort } from "../base/async.ts";
import type { Platform, StartWorker, WebPage } from "../base/platform.ts";
import type { Fetch } from "../base/protocol.ts";
import { openSignInWindow } from "./sign-in-window.ts";

const PROBE_TIMEOUT_MS = 5000;
/** A frame that is out of sight, or a tab that is hidden meanwhile, is never painted. */
const LONGEST_PAINT_MS = 100;

export async function afterPaint(): Promise<void> {
  if (!document.hidden) {
    const frame = deferred<unknown>();
    // Work that starts right after the first frame would compete with its drawing, so this waits for the second.
    requestAnimationFrame(() => requestAnimationFrame(frame.resolve));
    setTimeout(frame.resolve, LONGEST_PAINT_MS);
    await frame.promise;
  }
  await nextTask();
}

const probes: Omit<WebPage, "origin"> = {
  async answers(url) {
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(PROBE_TIMEOUT_MS)]);
    const init = { mode: "no-cors", cache: "no-store", credentials: "omit", signal } as const;
    const response = await fetch(url, init).catch(() => undefined);
    stop.abort();
    return response !== undefined;
  },
  permission: (name) =>
    navigator.permissions.query({ name: name as PermissionName }).then(
      ({ state }) => state,
      () => undefined,
    ),
};

const fetchStreamed: Fetch = (url, init) =>
  fetch(url, { ...init, body: new Response(init?.body).body, duplex: "half" } as RequestInit);

function listeningTo(create: () => Worker): StartWorker {
  return ({ onMessage, onError }) => {
    const worker = create();
    worker.onmessage = ({ data }): void => onMessage(data);
    worker.onerror = onError;
    return worker;
  };
}

/** `redirectUri` is a page of this origin that calls `completeSignIn`. */
export function browserPlatform(redirectUri = "callback.html"): Platform {
  return {
    fetch: (url, init) => fetch(url, init),
    storage: (area) => (area === "tab" ? sessionStorage : localStorage),
    withLock: (name, work) => navigator.locks?.request(name, work) ?? work(),
    async withFreeLock(name, work) {
      const run = (): Promise<boolean> => work().then(() => true);
      // Locks need a secure context. Without one, each is taken to be free.
      if (!navigator.locks) return run();
      return navigator.locks.request(name, { ifAvailable: true }, (lock) => (lock ? run() : false));
    },
    channel(name, onMessage, signal) {
      const tabs = new BroadcastChannel(name);
      tabs.onmessage = ({ data }): void => onMessage(data);
      onAbort(signal, () => (tabs.onmessage = null));
      return (message) => tabs.postMessage(message);
    },
    workers: {
      // Written out whole, as this is the form that bundlers recognise.
      validator: listeningTo(() => new Worker(new URL("./validator-worker.js", import.meta.url), { type: "module" })),
      shaping: listeningTo(() => new Worker(new URL("./shaping-worker.js", import.meta.url), { type: "module" })),
    },
    afterPaint,
    locale: () => navigator.language,
    signIn: { redirectUri: new URL(redirectUri, location.href).href, open: openSignInWindow },
    page: {
      ...probes,
      origin: location.origin,
      fetchStreamed: "duplex" in Request.prototype ? fetchStreamed : undefined,
    },
  };
}
