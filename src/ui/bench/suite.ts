// Running a server's saved calls against their saved results.
import type { SavedCall } from "../../bench/saved-calls.ts";
import { jsonEqual } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { errorCodeOf } from "../../bridge/call.ts";
import { toolNamed, type Bench } from "./bench.ts";
import { joinSecrets, savedKey, secretNames } from "./kept-secrets.ts";
import { callAndKeep, comparable } from "./tool-calls.ts";

export type Finding =
  | { status: "running" | "same" }
  | { status: "changed"; result: CallToolResult }
  | { status: "ran"; reason: string; result?: CallToolResult }
  | { status: "failed" | "skipped"; reason: string };

export async function testCall(bench: Bench, call: SavedCall, signal: AbortSignal): Promise<Finding> {
  const tool = toolNamed(bench, call.tool);
  if (!tool) return { status: "failed", reason: "The server has no such tool now." };
  const args = joinSecrets(call, bench.secrets.get(savedKey(call.tool, call.name)));
  if (!args) return { status: "skipped", reason: `Enter ${secretNames(call)} first.` };

  // A saved call may be there to test the server's own checks.
  const run = await callAndKeep(bench, tool, args, { signal, skipValidation: true });
  const { result } = run.call();
  if (result && call.result && jsonEqual(comparable(result), comparable(call.result))) return { status: "same" };
  const [block] = result?.content ?? [];
  const answered = !result || [undefined, "rpc"].includes(errorCodeOf(result));
  if (!answered || (result?.isError && !call.result))
    return { status: "failed", reason: block?.type === "text" ? block.text : "It failed." };
  if (!call.result) return { status: "ran", reason: "It has no saved result to compare with.", result };
  return result
    ? { status: "changed", result }
    : { status: "failed", reason: "The result is now too large to compare." };
}
