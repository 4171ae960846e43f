// This tab's recent messages, server log lines and stderr, in memory and within bounds.
import { maskSecrets } from "../secrets/names.ts";
import { signal } from "@preact/signals-core";
import { jsonEqual, jsonSize } from "../base/json.ts";
import type { RemoteServer } from "../bridge/remote-server.ts";
import type { WireEntry } from "../mcp/wire.ts";

const WIRE_LOG_ROWS = 2000;
const WIRE_LOG_BYTES = 32_000_000;
const MOST_SECRETS = 200;
const LARGE_BYTES = 200_000;
/** Views are told at most this often, so that a burst of calls does not pay for a repaint each. */
const ANNOUNCE_MS = 50;

export interface WireRow {
  id: number;
  server: RemoteServer;
  entry: WireEntry;
  /** For a line that a stdio server wrote to stderr. */
  stderr?: string;
  size: number;
  /** The secret arguments lately sent to this server, which any of its messages may echo. */
  secrets: unknown[];
}

/** The schema that says which arguments are secret is read now, as the tool may be gone when the row is shown. */
function noteSecrets(server: RemoteServer, { direction, message }: WireEntry, secrets: unknown[]): void {
  const { name, arguments: args } = message?.params ?? {};
  if (direction === "in" || !args) return;
  const found: unknown[] = [];
  maskSecrets(args, server.definitions.peek().find((tool) => tool.name === name)?.inputSchema, found);
  secrets.push(...new Set(found.slice(0, MOST_SECRETS).filter((secret) => !secrets.includes(secret))));
  secrets.splice(0, secrets.length - MOST_SECRETS);
}

export class WireLog {
  /** A row is replaced by a new object whenever its entry moves on. */
  readonly rows = signal<readonly WireRow[]>([]);
  /** Told of each entry as it is noted or completed. */
  mirror: ((row: WireRow) => void) | undefined;
  readonly #rows = new Map<WireEntry, WireRow>();
  readonly #secrets = new WeakMap<RemoteServer, unknown[]>();
  #size = 0;
  #lastId = 0;
  #lastRow: WireRow | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  note(server: RemoteServer, entry: WireEntry, stderr?: string): void {
    const earlier = this.#rows.get(entry);
    const size = (entry.bytes ?? 0) + jsonSize(entry.direction === "out" ? entry.message : stderr);
    const secrets = this.#secrets.get(server) ?? [];
    this.#secrets.set(server, secrets);
    if (!earlier) noteSecrets(server, entry, secrets);
    // Now, since a token that the server echoed is forgotten after enough refreshes, and its row may outlast that.
    const received = entry.direction === "out" ? "reply" : "message";
    entry[received] &&= server.scrub(entry[received]);
    if (size > LARGE_BYTES) this.#shareResult(entry);
    const row = { id: earlier?.id ?? ++this.#lastId, server, entry, stderr, size, secrets };
    this.#rows.set(entry, (this.#lastRow = row));
    this.#size += size - (earlier?.size ?? 0);
    for (const oldest of this.#rows.values()) {
      if ((this.#rows.size <= WIRE_LOG_ROWS && this.#size <= WIRE_LOG_BYTES) || oldest === row) break;
      this.#rows.delete(oldest.entry);
      this.#size -= oldest.size;
    }
    this.mirror?.(row);
    this.#timer ??= setTimeout(() => this.#announce(), ANNOUNCE_MS);
  }

  /** Lines that come together, as a stack trace's do, make one row. */
  noteStderr(server: RemoteServer, line: string): void {
    const last = this.#lastRow;
    const joins =
      last?.server === server &&
      last.stderr !== undefined &&
      last.size < LARGE_BYTES &&
      Date.now() - last.entry.startedAt < ANNOUNCE_MS;
    if (joins) this.note(server, last.entry, `${last.stderr}\n${line}`);
    else this.note(server, { direction: "in", startedAt: Date.now() }, line);
  }

  clear(): void {
    this.#rows.clear();
    this.#size = 0;
    this.#announce();
  }

  /** A long list that is fetched again unchanged is held once. */
  #shareResult({ message, reply, bytes }: WireEntry): void {
    if (!reply || !message?.method?.endsWith("/list")) return;
    const twin = [...this.#rows.keys()].find(
      (other) => other.reply !== reply && Math.abs(Number(other.bytes) - Number(bytes)) < 10,
    );
    if (twin?.reply && jsonEqual(twin.reply.result, reply.result)) reply.result = twin.reply.result;
  }

  #announce(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.rows.value = [...this.#rows.values()];
  }
}
