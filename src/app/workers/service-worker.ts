// Gives an open tab its workers and its sign-in callback when the host no longer does. site/keep-files.ts fills the cache.

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

async function answer(request: Request): Promise<Response> {
  const kept = await caches.match(request, { ignoreSearch: true, ignoreVary: true });
  // A worker's name holds a hash of its code, so the copy is never stale.
  if (kept && request.destination === "worker") return kept;
  const hosted = await fetch(request).catch(() => Response.error());
  const hasFailed = hosted.type === "error" || hosted.status >= 400;
  return hasFailed && kept ? kept : hosted;
}

addEventListener("fetch", (event) => (event as FetchEvent).respondWith(answer((event as FetchEvent).request)));
