import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, extname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { BridgeError } from "../../base/errors.ts";
import { formatBytes } from "../../base/text.ts";
import { PAGE_LIMITS } from "../limits.ts";
import type { Exchanged } from "./exchange.ts";

const EXTENSIONS = { "text/html": [".html", ".htm"], "text/javascript": [".js", ".mjs"] };

/** Reads the file that the person named, and the pages and scripts in its folder. Nothing else. */
export async function readLocal(url: URL, opened: URL, type: keyof typeof EXTENSIONS): Promise<Exchanged> {
  const [path, openedPath] = await Promise.all([realpath(fileURLToPath(url)), realpath(fileURLToPath(opened))]);
  const isBeside = path.startsWith(dirname(openedPath) + sep) && EXTENSIONS[type].includes(extname(path));
  if (path !== openedPath && !isBeside) {
    throw new BridgeError("blocked", "A local page may load only the pages and scripts in its own folder.");
  }
  if ((await stat(path)).size > PAGE_LIMITS.responseBytes) {
    throw new BridgeError("limit", `${path} is larger than ${formatBytes(PAGE_LIMITS.responseBytes)}.`);
  }
  return { status: 200, statusText: "OK", headers: { "content-type": type }, cookies: [], body: await readFile(path) };
}
