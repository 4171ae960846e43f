import { parseArgs } from "node:util";
import { BridgeError, messageOf } from "../../base/errors.ts";
import { readPageAddress } from "../../pages/address.ts";
import { PAGE_LIMITS } from "../../pages/limits.ts";
import type { OpenOptions } from "../../pages/open.ts";
import { Recorder } from "../../pages/registry/recorder.ts";
import { Desk } from "../../pages/serve/desk.ts";
import { createLog } from "../../pages/serve/log.ts";
import { Pool } from "../../pages/serve/pool.ts";
import { PAGE_HELP, PAGE_OPTIONS, readDurationMs, readNumber, readOpenOptions, readRegistryFile } from "./options.ts";

const MIN_TOKEN_LENGTH = 16;

const HELP = `Usage: gangway serve [PAGE…] [options]

Serves the tools of WebMCP pages as an MCP server, over stdio unless --http is given.
With no page, it offers tools that open pages and search the registry.

${PAGE_HELP}
  --log FILE           Append the JSON-lines log here (default: stderr)
  --max-pages N        How many pages may be open at once (default: ${PAGE_LIMITS.openPages})
  --http PORT          Serve /mcp and /connect?url=PAGE over HTTP; 0 picks a free port
  --idle SECONDS       Over HTTP, close a page that is idle this long (default: ${PAGE_LIMITS.idleMs / 1000})
  --host ADDRESS       Bind here (default: 127.0.0.1). Any address but loopback needs a token,
                       uses only the sandbox, and refuses private addresses and files
  --token TOKEN        Require this bearer token (default: $GANGWAY_TOKEN)`;

const OPTIONS = {
  ...PAGE_OPTIONS,
  log: { type: "string" },
  "max-pages": { type: "string" },
  http: { type: "string" },
  idle: { type: "string" },
  host: { type: "string" },
  token: { type: "string" },
} as const;

function assertSafeToExpose(host: string, token: string | undefined, open: OpenOptions, addresses: URL[]): void {
  const problem =
    ((token ?? "").length < MIN_TOKEN_LENGTH &&
      `needs a token of at least ${MIN_TOKEN_LENGTH} characters. Set GANGWAY_TOKEN`) ||
    ((open.engine === "chrome" || open.browserUrl) && "uses only the sandbox, not Chrome") ||
    (addresses.some(({ protocol }) => protocol === "file:") && "does not serve local files");
  if (problem) throw new BridgeError("bad-input", `Others can reach a server on "${host}", so it ${problem}.`);
}

export async function serve(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) return console.log(HELP);
  const addresses = [...new Set(positionals.map((typed) => readPageAddress(typed).href))].map((href) => new URL(href));
  const open = readOpenOptions(values);
  const port = readNumber("http", values.http, 0, 65_535);
  const misplaced = (["host", "token", "idle"] as const).find(
    (name) => port === undefined && values[name] !== undefined,
  );
  if (misplaced) throw new BridgeError("bad-input", `--${misplaced} needs --http PORT.`);
  const host = values.host ?? "127.0.0.1";
  const token = (values.token ?? process.env.GANGWAY_TOKEN)?.trim() || undefined;
  open.publicOnly = !["127.0.0.1", "localhost", "::1"].includes(host);
  if (open.publicOnly) assertSafeToExpose(host, token, open, addresses);

  const log = createLog(values.log);
  const pool = new Pool({
    open,
    log,
    recorder: new Recorder(readRegistryFile(values), (error) => log("registry-failed", { reason: messageOf(error) })),
    maxPages:
      readNumber("max-pages", values["max-pages"], Math.max(1, addresses.length), 1_000) ??
      Math.max(PAGE_LIMITS.openPages, addresses.length),
    idleMs: port === undefined ? undefined : (readDurationMs("idle", values.idle) ?? PAGE_LIMITS.idleMs),
  });
  // A client may close stdin and then send a signal. The second must not cut the first's clean-up short.
  let stopping: Promise<void> | undefined;
  const stop = (): unknown => (stopping ??= pool.close().finally(() => process.exit()));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, stop);

  if (port !== undefined) {
    const { serveOverHttp } = await import("../../pages/serve/http.ts");
    return console.log((await serveOverHttp(pool, { host, port, token, addresses })).url);
  }
  // The pages load on their own threads while this one reads the SDK. A failure is logged, and told to the client.
  const desk = new Desk(pool, addresses);
  desk.list().catch(() => {});
  process.stdin.once("close", stop).once("end", stop);
  (await import("../../pages/serve/stdio.ts")).serveOverStdio(desk);
}
