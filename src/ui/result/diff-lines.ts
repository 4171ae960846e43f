// Comparing two JSON values line by line, in bounded time.
import { diffArrays } from "diff";
import { isRecord, looksLikeJson, stringifyJson, tryParseJson } from "../../base/json.ts";
import { splitText } from "./text-kinds.ts";

export interface LineRun {
  kind: "same" | "removed" | "added";
  lines: string[];
}

const LINE_LENGTH = 1000;
const MAX_DEPTH = 60;
const TIMEOUT_MS = 60;

/**
 * A value as lines to compare. Keys are sorted, and a text that holds JSON or several lines is spread out,
 * since that is how most tools answer.
 */
export function toLines(root: unknown): string[] {
  const lines: string[] = [];
  const add = (line: string): void => {
    if (line.length <= LINE_LENGTH) lines.push(line);
    else for (const piece of splitText(line, LINE_LENGTH)) lines.push(piece);
  };
  const write = (value: unknown, label: string, depth: number): void => {
    const indent = "  ".repeat(depth);
    const embedded = typeof value === "string" && looksLikeJson(value) ? tryParseJson(value) : undefined;
    if (embedded !== undefined) return write(embedded, `${label}JSON text `, depth);
    if (typeof value === "string" && value.includes("\n")) {
      add(`${indent}${label}"""`);
      for (const line of value.split("\n")) add(`${indent}  ${line}`);
      add(`${indent}"""`);
    } else if (Array.isArray(value) && value.length > 0 && depth < MAX_DEPTH) {
      add(`${indent}${label}[`);
      for (const item of value) write(item, "", depth + 1);
      add(`${indent}]`);
    } else if (isRecord(value) && Object.keys(value).length > 0 && depth < MAX_DEPTH) {
      add(`${indent}${label}{`);
      for (const key of Object.keys(value).sort()) write(value[key], `${JSON.stringify(key)}: `, depth + 1);
      add(`${indent}}`);
    } else if (value !== undefined) add(indent + label + stringifyJson(value));
  };
  write(root, "", 0);
  return lines;
}

/** Where finding the fewest changes takes too long, all that lies between the common ends counts as changed. */
export function diffLines(before: string[], after: string[]): { runs: LineRun[]; exact: boolean } {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  const changes = diffArrays(removed, added, { timeout: TIMEOUT_MS });
  const middle: LineRun[] = changes?.map((change) => ({
    kind: change.added ? "added" : change.removed ? "removed" : "same",
    lines: change.value,
  })) ?? [
    { kind: "removed", lines: removed },
    { kind: "added", lines: added },
  ];
  const runs: LineRun[] = [
    { kind: "same", lines: before.slice(0, head) },
    ...middle,
    { kind: "same", lines: before.slice(before.length - tail) },
  ];
  return { runs: runs.filter((run) => run.lines.length > 0), exact: changes !== undefined };
}
