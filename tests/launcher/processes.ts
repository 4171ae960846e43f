import { readFileSync } from "node:fs";
import { resolve } from "node:path";

export const STDIO_SERVER = resolve("tests/launcher/stdio-server.mjs");

/** The ids that the test servers announce on stderr. */
export const pidsIn = (log: string) => [...log.matchAll(/started (\d+)/g)].map(([, pid]) => Number(pid));

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may be there to reap an orphan.
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}
