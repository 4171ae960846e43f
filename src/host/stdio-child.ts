// One running stdio server: lines in, lines out, and an end that takes its own children along.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import spawn from "cross-spawn";
import { STRAY_OUTPUT } from "../relay/protocol.ts";
import type { CommandEntry } from "../server-lists/read.ts";
import { deferred } from "../base/async.ts";
import { isRecord, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { secretsInEnvironment } from "../secrets/commands.ts";
import { maskEchoes } from "../secrets/echoes.ts";
import { clip } from "../base/text.ts";

const GRACE_MS = 1000;
const MAX_LOG_LINE = 4000;
const LAST_LINES_KEPT = 6;
const WINDOWS = process.platform === "win32";

const alive = new Set<StdioChild>();
process.on("exit", () => alive.forEach((child) => child.kill("SIGKILL")));

/** Calls `onLine` for each line. Once a line passes the limit, calls `onOverflow` and drops what it has of it. */
function readLines(stream: Readable, onLine: (line: string) => void, onOverflow: () => void): void {
  let partial = "";
  stream.setEncoding("utf8");
  stream.on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    for (const line of lines) onLine(line);
    if (partial.length <= LIMITS.messageBytes) return;
    partial = "";
    onOverflow();
  });
  stream.on("end", () => onLine(partial));
}

/** Parses a message only to route it. The original text is what is passed on, so long numbers keep their digits. */
export function readMessage(text: string): JsonObject | undefined {
  try {
    const message: unknown = JSON.parse(text);
    return isRecord(message) && ("method" in message || "result" in message || "jsonrpc" in message)
      ? message
      : undefined;
  } catch {
    return undefined;
  }
}

export class StdioChild {
  /** Resolves, once the process is gone, to how it ended and the last that it logged. */
  readonly ended: Promise<string>;
  readonly #process: ChildProcessWithoutNullStreams;

  constructor(
    entry: CommandEntry,
    log: (line: string) => void,
    onMessage: (message: JsonObject, text: string) => void,
  ) {
    const { command, args, cwd, env } = entry;
    const environment = { ...process.env, ...env };
    // Its own process group, so that what a wrapper such as npx starts can be ended too.
    const child = spawn(command, args, { cwd, env: environment, detached: !WINDOWS, windowsHide: true });
    this.#process = child as ChildProcessWithoutNullStreams;
    alive.add(this);

    const secrets = secretsInEnvironment(environment);
    const recent: string[] = [];
    const note = (raw: string): void => {
      const masked = maskEchoes(raw, secrets);
      const line = stripVTControlCharacters(clip(masked, MAX_LOG_LINE)).trimEnd();
      if (!line) return;
      recent.push(line);
      if (recent.length > LAST_LINES_KEPT) recent.shift();
      log(line);
    };
    let fault: string | undefined;
    const receive = (line: string): void => {
      const text = line.trim();
      const message = readMessage(text);
      if (message) onMessage(message, text);
      else if (text) note(`${STRAY_OUTPUT}: ${text}`);
    };
    readLines(this.#process.stderr, note, () => {});
    readLines(this.#process.stdout, receive, () => {
      fault = "wrote a message over the 64 MB limit, and was stopped";
      this.kill("SIGKILL");
    });

    const ended = deferred<string>();
    this.ended = ended.promise;
    this.#process.stdin.on("error", () => {});
    child.on("error", (error: NodeJS.ErrnoException) => {
      const missing = cwd && !existsSync(cwd) ? `the folder ${cwd} does not exist` : "it was not found";
      fault = `could not be started: ${error.code === "ENOENT" ? missing : error.message}`;
    });
    child.on("exit", () => {
      this.kill("SIGKILL");
      // A process that left the group may hold the pipes open.
      setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), GRACE_MS).unref();
    });
    child.on("close", (code, signal) => {
      alive.delete(this);
      fault ??= signal ? `was ended by ${signal}` : `exited with code ${code}`;
      ended.resolve([`The command "${command}" ${fault}.`, ...recent].join("\n"));
    });
  }

  send(text: string): void {
    // Outside a string, a line break in JSON is only white space.
    this.#process.stdin.write(`${text.replace(/[\r\n]/g, " ")}\n`);
  }

  /** Closes its input. If it has not ended after `patienceMs`, sends SIGTERM, and later SIGKILL. */
  async stop(patienceMs = GRACE_MS): Promise<void> {
    this.#process.stdin.end();
    const timers = [
      setTimeout(() => this.kill("SIGTERM"), patienceMs),
      setTimeout(() => this.kill("SIGKILL"), patienceMs + GRACE_MS),
    ];
    await this.ended;
    timers.forEach(clearTimeout);
  }

  kill(signal: NodeJS.Signals): void {
    const { pid, exitCode } = this.#process;
    if (pid === undefined || !alive.has(this)) return;
    try {
      if (!WINDOWS) process.kill(-pid, signal);
      else if (exitCode === null) spawn.sync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    } catch {
      // The whole group has gone already.
    }
  }
}
