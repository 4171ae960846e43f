import type { AuditSummary } from "../../app/audit/store.ts";
import type { Runtime } from "../../app/runtime.ts";
import { formatDuration } from "../../base/text.ts";
import { badge } from "../kit/controls.ts";

export function outcomeBadge(
  { running }: Runtime,
  { id, outcome, error, cacheAgeMs = 0, durationMs, decision }: AuditSummary,
): HTMLElement {
  if (durationMs === undefined && running.has(id))
    return badge(decision === "not asked" ? "waiting" : "running", "accent");
  if (outcome === "unknown") return badge("outcome unknown", "warn");
  if (outcome === "cached") return badge(`cached, ${formatDuration(cacheAgeMs)} old`, "accent");
  if (outcome === "refused") return badge(error?.replace("-", " ") ?? outcome, "warn");
  if (outcome === "ok") return badge(outcome, "good");
  if (outcome === "error") return badge(outcome, "bad");
  return badge(outcome);
}
