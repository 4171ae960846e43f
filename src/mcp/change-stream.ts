// Keeping a session's stream of changes open, and noticing when the server behind it is gone.
import type { Platform } from "../base/platform.ts";
import { backoffMs, LONGEST_BACKOFF_MS } from "./recovery.ts";
import { sleep } from "../base/async.ts";
import { hasCode } from "../base/errors.ts";
import { HttpError } from "./jsonrpc.ts";
import type { Session } from "./session.ts";

const HEARTBEAT_MS = 30_000;

/** Browsers open six HTTP/1.1 connections to a host, over all tabs. Streams may take this many of them. */
const STREAMS_PER_HOST = 3;

/** Runs `hold` if the host has a connection to spare, and says whether it did. */
async function withStreamSlot(platform: Platform, origin: string, hold: () => Promise<void>): Promise<boolean> {
  for (let slot = 0; slot < STREAMS_PER_HOST; slot++) {
    if (await platform.withFreeLock(`gangway:stream:${origin}:${slot}`, hold)) return true;
  }
  return false;
}

function refusesStream(error: unknown): boolean {
  // 409 means that the server has yet to notice the end of the last stream.
  if (error instanceof HttpError) return error.status < 500 && error.status !== 409;
  return hasCode(error, "rpc", "bad-reply", "needs-sign-in", "sign-in-failed");
}

export interface ChangeStreamOptions {
  platform: Platform;
  session: Session;
  uris: string[];
  /** The origin whose connections are scarce, if they are. */
  rationedOrigin?: string;
  signal: AbortSignal;
  /** Changes made while no stream was open were not announced. */
  onOpen: () => void;
  /** Not told once the signal has aborted. */
  onClose: () => void;
  /** Asked when the stream ends, and now and then where there is none. */
  checkServer: () => Promise<void>;
}

/** Runs until the signal aborts. */
export async function watchChanges(options: ChangeStreamOptions): Promise<void> {
  const { platform, session, uris, signal, onOpen, checkServer } = options;
  // An HTTP+SSE session has its stream already.
  const rationedOrigin = session.info.era === "sse" ? undefined : options.rationedOrigin;
  let isOffered = true;
  let hasEverOpened = false;
  let openedAt: number | undefined;

  async function hold(): Promise<void> {
    try {
      await session.listen(uris, signal, () => {
        openedAt = Date.now();
        hasEverOpened = true;
        onOpen();
      });
      isOffered = openedAt !== undefined;
    } catch (error) {
      // A server that once gave a stream and now refuses has probably restarted, which the check finds.
      isOffered = hasEverOpened || !refusesStream(error);
    }
    if (!signal.aborted) options.onClose();
  }

  /** Says whether the server offers a stream and there was room for it. */
  async function stream(): Promise<boolean> {
    if (!rationedOrigin) await hold();
    else if (!(await withStreamSlot(platform, rationedOrigin, hold))) return false;
    return isOffered;
  }

  const pause = (ms: number): Promise<void> => sleep(ms, signal).catch(() => {});
  for (let attempt = 0; !signal.aborted; attempt++) {
    openedAt = undefined;
    const streamed = isOffered && (await stream());
    if (openedAt !== undefined && Date.now() - openedAt > LONGEST_BACKOFF_MS) attempt = 0;
    if (!streamed) await pause(HEARTBEAT_MS * (0.75 + Math.random() / 2));
    if (!signal.aborted) await checkServer();
    if (streamed) await pause(backoffMs(attempt));
  }
}
