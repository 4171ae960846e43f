import { appendFileSync, openSync } from "node:fs";
import type { JsonObject } from "../base/json.ts";

/** Callers pass no argument values, results or page text. */
export type Log = (event: string, fields?: JsonObject) => void;

/** One JSON object a line, to a file that only the user can read, or to stderr. */
export function createLog(file?: string): Log {
  const descriptor = file === undefined ? undefined : openSync(file, "a", 0o600);
  return (event, fields) => {
    const line = `${JSON.stringify({ v: 1, time: new Date().toISOString(), event, ...fields })}\n`;
    try {
      if (descriptor === undefined) process.stderr.write(line);
      else appendFileSync(descriptor, line);
    } catch {
      // A full disk must not turn a call that ran into an error.
    }
  };
}
