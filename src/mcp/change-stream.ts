// Keeping a session's stream of changes open, and noticing when the server behind it is gone.
import { backoffMs, LONGEST_BACKOFF_MS } from "./recovery.ts";
import { sleep } from "../base/async.ts";
import { hasCode } from "../base/errors.ts";
import { HttpError } from "./jsonrpc.ts";
import type { Session } from "./session.ts";
import { withStreamSlot, type StreamHost } from "./stream-slots.ts";

const HEARTBEAT_MS = 30_000;

function refusesStream(error: unknown): boolean {
  // 409 means that the server has yet to notice the end of the last stream.
  if (error instanceof HttpError) return error.status < 500 && error.status !== 409;
  return hasCode(error, "rpc", "bad-reply", "needs-sign-in", "sign-in-failed");
}

export interface ChangeStreamOptions {
  host: StreamHost;
  session: Session;
  uris: string[];
  signal: AbortSignal;
  /** Changes made while no stream was open were not announced. */
  onOpen: () => void;
  /** Not told once the signal has aborted. */
  onClose: () => void;
  /** Told when the browser has no connection to spare for the stream. */
  onNoRoom: () => void;
  /** Asked when the stream ends, and now and then where there is none. */
  checkServer: () => Promise<void>;
}

/** Runs until the signal aborts. */
export async function watchChanges(options: ChangeStreamOptions): Promise<void> {
  const { host, session, uris, signal, onOpen, onNoRoom, checkServer } = options;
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
    // An HTTP+SSE session has its stream already.
    if (session.info.era === "sse") await hold();
    else if (!(await withStreamSlot(host, "changes", hold))) {
      if (!signal.aborted) onNoRoom();
      return false;
    }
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
