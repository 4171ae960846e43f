import type { AuditSummary } from "../../app/audit/store.ts";
import type { Runtime } from "../../app/runtime.ts";
import { formatDuration } from "../../base/text.ts";
import { badge } from "../kit/controls.ts";

/** Such a call's outcome is "unknown" only because it has not ended. */
export function isUnderWay({ running }: Runtime, { id, durationMs }: AuditSummary): boolean {
  return durationMs === undefined && running.has(id);
}

export function outcomeBadge(runtime: Runtime, call: AuditSummary): HTMLElement {
  const { outcome, error, cacheAgeMs = 0, decision } = call;
  if (isUnderWay(runtime, call)) return badge(decision === "not asked" ? "waiting" : "running", "accent");
  if (outcome === "unknown") return badge("outcome unknown", "bad");
  if (outcome === "cached") return badge(`cached, ${formatDuration(cacheAgeMs)} old`, "accent");
  if (outcome === "refused") return badge(error?.replace("-", " ") ?? outcome, "warn");
  if (outcome === "ok") return badge(outcome, "good");
  if (outcome === "error") return badge(outcome, "bad");
  return badge(outcome);
}
