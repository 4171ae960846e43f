// Keeping a session's stream of changes open, and noticing when the server behind it is gone.
import { backoffMs, LONGEST_BACKOFF_MS } from "./recovery.ts";
import { sleep } from "../base/async.ts";
import { hasCode } from "../base/errors.ts";
import { HttpError } from "./jsonrpc.ts";
import type { Session } from "./session.ts";

const HEARTBEAT_MS = 30_000;

/** Browsers open six HTTP/1.1 connections to a host, over all tabs. Streams may take this many of them. */
const STREAMS_PER_HOST = 3;

/** Runs `hold` if the host has a connection to spare, and says whether it did. */
async function withStreamSlot(origin: string | undefined, hold: () => Promise<void>): Promise<boolean> {
  // Locks need a secure context. Where there are none, streams are not rationed.
  if (!origin || !navigator.locks) return hold().then(() => true);
  for (let slot = 0; slot < STREAMS_PER_HOST; slot++) {
    const held = await navigator.locks.request(
      `gangway:stream:${origin}:${slot}`,
      { ifAvailable: true },
      (lock) => lock && hold().then(() => true),
    );
    if (held) return true;
  }
  return false;
}

export interface ChangeStreamOptions {
  session: Session;
  uris: string[];
  /** The origin whose connections are scarce, if they are. */
  rationedOrigin?: string;
  signal: AbortSignal;
  /** Changes made while no stream was open were not announced. */
  onOpen: () => void;
  /** Asked when the stream ends, and now and then where there is none. */
  checkServer: () => Promise<void>;
}

/** Runs until the signal aborts. */
export async function watchChanges({
  session,
  uris,
  rationedOrigin,
  signal,
  onOpen,
  checkServer,
}: ChangeStreamOptions): Promise<void> {
  let offered = true;
  let hasOpened = false;
  for (let attempt = 0; !signal.aborted; attempt++) {
    let openedAt: number | undefined;
    const hold = (): Promise<void> =>
      session
        .listen(uris, signal, () => {
          openedAt = Date.now();
          hasOpened = true;
          onOpen();
        })
        .then(
          () => void (offered = openedAt !== undefined),
          (error: unknown) => {
            // 409 means that the server has yet to notice the end of the last stream.
            const refused =
              error instanceof HttpError
                ? error.status < 500 && error.status !== 409
                : hasCode(error, "rpc", "bad-reply", "needs-sign-in", "sign-in-failed");
            // A server that once gave a stream and now refuses has probably restarted, which the check finds.
            offered = !refused || hasOpened;
          },
        );
    const held = offered && (await withStreamSlot(session.info.era === "sse" ? undefined : rationedOrigin, hold));
    if (openedAt !== undefined && Date.now() - openedAt > LONGEST_BACKOFF_MS) attempt = 0;
    const streaming = held && offered;
    if (!streaming) await sleep(HEARTBEAT_MS * (0.75 + Math.random() / 2), signal).catch(() => {});
    if (!signal.aborted) await checkServer();
    if (streaming) await sleep(backoffMs(attempt), signal).catch(() => {});
  }
}
