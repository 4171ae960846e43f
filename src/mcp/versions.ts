export const STATELESS_VERSION = "2026-07-28";

/** Revisions that begin with `initialize`, newest first. */
export const SESSION_VERSIONS: readonly string[] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

export const VERSIONS: readonly string[] = [STATELESS_VERSION, ...SESSION_VERSIONS];

/** How messages travel: 2026's stateless POSTs, 2025's sessions, or 2024's HTTP+SSE. */
export type Era = "stateless" | "session" | "sse";

/** What was learned about a server's way of speaking. Remembering it saves the probes next time. */
export interface Dialect {
  era: Era;
  /** Its CORS rules refuse `MCP-Protocol-Version`. */
  omitVersionHeader?: boolean;
  /** The probe for a later era went unanswered, so it is worth making again. */
  unsure?: boolean;
}

/** A key of `_meta`, or an extension, that the specification reserves. */
export function reserved(name: string): string {
  return `io.modelcontextprotocol/${name}`;
}
