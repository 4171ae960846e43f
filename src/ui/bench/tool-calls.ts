// Calling a tool from the bench, and keeping the run.
import type { KeptCall } from "../../bench/saved-calls.ts";
import { argumentPath } from "../../schema/arguments.ts";
import { maskResult } from "../../secrets/mask.ts";
import { WORK_LIMITS, type RunSummary } from "../../app/work-store.ts";
import { stringifyJson, valueAt, withValueAt, type JsonObject } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { clip } from "../../base/text.ts";
import type { AuditRecord, BridgeTool, CallOptions } from "../../bridge/call.ts";
import { fillsFor } from "../../bridge/policy.ts";
import { readSchema } from "../../schema/form/shape.ts";
import { confirmAction } from "../kit/dialog.ts";
import type { Bench } from "./bench.ts";
import { splitSecrets } from "./kept-secrets.ts";

const KEEP_AFTER_MS = 20;

/** A run, or a saved call, as the pane shows it. */
export interface Shown extends Partial<Pick<RunSummary, "id" | "outcome" | "networkMs" | "durationMs" | "bytes">> {
  /** As it is kept: with no secrets. */
  call: () => KeptCall;
  /** The whole result of a fresh run. */
  result?: CallToolResult;
  /** The values that `call` leaves out, where this tab knows them. */
  secrets?: unknown[];
  /** Where it is from, unless it has just been run. */
  origin?: string;
}

/** Pressing Run is consent, except for a tool that its server calls destructive. */
export async function confirmDestructive(tools: BridgeTool[]): Promise<boolean> {
  const names = [...new Set(tools.map(({ original }) => original))]
    .filter(({ annotations }) => annotations?.destructiveHint === true)
    .map(({ name }) => name);
  if (names.length === 0) return true;
  const which = names.length === 1 ? "this tool" : "these tools";
  const message = `The server marks ${which} as destructive: a call may delete or overwrite data.`;
  return confirmAction(`Run ${clip(names.join(", "), 300)}?`, message, "Run anyway");
}

function keepable(result: CallToolResult, bytes: number | undefined, secrets: unknown[]): CallToolResult | undefined {
  try {
    return (bytes ?? 0) > WORK_LIMITS.itemBytes ? undefined : maskResult(result, secrets);
  } catch {
    // JSON in a text may nest too deeply to be searched for secrets.
    return undefined;
  }
}

/** Without what the policy fills in, since a value typed there is never the one that is sent. */
export function withoutFills({ server }: Bench, { original }: BridgeTool, args: JsonObject): JsonObject {
  return Object.keys(fillsFor(server.policy.peek(), original))
    .map((name) => argumentPath(name, original.inputSchema))
    .reduce((rest, path) => (valueAt(rest, path) === undefined ? rest : withValueAt(rest, path, undefined)), args);
}

export async function callAndKeep(
  bench: Bench,
  tool: BridgeTool,
  given: JsonObject,
  options: CallOptions,
): Promise<Shown> {
  const args = withoutFills(bench, tool, given);
  let record: AuditRecord | undefined;
  const result = await bench.app.bridge.call(tool.name, args, {
    ...options,
    caller: "person",
    onRecord: (ended) => (record = ended),
  });
  const {
    id = crypto.randomUUID(),
    time = Date.now(),
    outcome = "refused",
    networkMs,
    durationMs,
    bytes,
  } = record ?? {};
  const traffic = { networkMs, durationMs, bytes };
  const { values, ...rest } = splitSecrets(bench, readSchema(tool.original.inputSchema), args);
  let kept: KeptCall | undefined;
  const call = (): KeptCall =>
    (kept ??= {
      tool: tool.original.name,
      ...rest,
      result: keepable(result, bytes, values),
    });
  if (values.length > 0) bench.secrets.set(id, values);
  const preview = clip(stringifyJson(rest.arguments), 200);
  const run = { id, server: bench.key, tool: tool.original.name, time, outcome, preview, ...traffic };
  // After the result has been painted.
  setTimeout(() => void bench.work.addRun(run, call()), KEEP_AFTER_MS);
  return { id, outcome, ...traffic, call, result, secrets: values };
}

/** What two results are compared by. `_meta` holds trace ids and the like, which differ every time. */
export function comparable(result: CallToolResult | undefined): unknown {
  if (!result) return "(too large to keep)";
  const { content, structuredContent, isError } = result;
  return { content, ...(structuredContent !== undefined && { structuredContent }), ...(isError && { isError }) };
}
