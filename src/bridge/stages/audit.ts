import { nextTask } from "../../base/async.ts";
import { maskTexts } from "../../secrets/mask.ts";
import { BridgeError, messageOf } from "../../base/errors.ts";
import { jsonEqual } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { maskAddress, maskSecrets } from "../../secrets/names.ts";
import { argumentsText, resultText } from "../audit-text.ts";
import {
  errorCodeOf,
  isReadOnly,
  type AuditRecord,
  type BridgeTool,
  type Call,
  type Caller,
  type Outcome,
  type Stage,
} from "../call.ts";
import type { ShapeResult } from "./redact.ts";

export interface AuditSink {
  /** Resolves once the record is stored. */
  commit(record: AuditRecord): Promise<void>;
  /** Stores the record soon, in place of any earlier one with its id. */
  append(record: AuditRecord): void;
}

export interface AuditOptions {
  sink: AuditSink;
  shape: ShapeResult;
  /** Told when a call starts and when it ends. */
  onRecord: (record: AuditRecord) => void;
  onProblem: (message: string) => void;
}

const LARGE_REPLY_BYTES = 1_000_000;
const TAB_ID = Math.random().toString(36).slice(2, 8);
let lastNumber = 0;

export function newRecord(tool: BridgeTool, caller: Caller): AuditRecord {
  const time = Date.now();
  return {
    id: `${time.toString(36).padStart(9, "0")}-${(++lastNumber).toString(36).padStart(5, "0")}-${TAB_ID}`,
    time,
    caller,
    server: tool.alias,
    serverUrl: maskAddress(tool.source.id),
    tool: tool.original.name,
    readOnly: isReadOnly(tool.original),
    arguments: "",
    decision: "not asked",
    outcome: "unknown",
  };
}

function outcomeOf(result: CallToolResult, { cacheAgeMs, networkMs, readOnly }: AuditRecord): Outcome {
  const code = errorCodeOf(result);
  if (code === "outcome-unknown") return "unknown";
  if (code === "cancelled") return readOnly || networkMs === undefined ? code : "unknown";
  if (code) return networkMs === undefined ? "refused" : "error";
  if (result.isError) return "error";
  return cacheAgeMs === undefined ? "ok" : "cached";
}

export function audit({ sink, shape, onRecord, onProblem }: AuditOptions): Stage {
  async function describeArguments({ args, tool, policy }: Call, secrets: unknown[]): Promise<string> {
    const structuredContent = maskTexts(
      maskSecrets(tool.source.scrub(args), tool.original.inputSchema, secrets),
      secrets,
    );
    const shaped = await shape({ content: [], structuredContent }, { redact: policy.redact }).catch(() => undefined);
    return argumentsText(shaped ? shaped.structuredContent : "withheld: a redaction rule failed");
  }

  async function recordAhead(call: Call): Promise<void> {
    await sink.commit({ ...call.record }).catch((cause: unknown) => {
      const problem = `A call to ${call.tool.name} was not sent, because its audit record could not be stored (${messageOf(cause)}).`;
      onProblem(`${problem} Export and clear the activity log, or free some space.`);
      throw new BridgeError("storage", `${problem} Ask the person to free some space.`, { cause });
    });
  }

  return async (call, next) => {
    const { record } = call;
    const startedAt = performance.now();
    const secrets: unknown[] = [];
    record.arguments = await describeArguments(call, secrets);
    onRecord({ ...record });
    const onFinalArguments = async (final: Call): Promise<void> => {
      if (!jsonEqual(final.args, call.args)) record.arguments = await describeArguments(final, secrets);
    };
    const result = await next({ ...call, onFinalArguments, beforeLeaving: record.readOnly ? undefined : recordAhead });
    const durationMs = performance.now() - startedAt;
    // Parsing a large reply has used up this task.
    if (Number(record.bytes) > LARGE_REPLY_BYTES) await nextTask();
    const ended = {
      ...record,
      durationMs,
      outcome: outcomeOf(result, record),
      error: errorCodeOf(result),
      result: resultText(result, secrets),
    };
    sink.append(ended);
    onRecord(ended);
    call.onRecord?.(ended);
    return result;
  };
}
