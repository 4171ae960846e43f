// Calls and their latency over the time that the listed calls span.
import type { AuditSummary } from "../../app/audit/store.ts";
import type { Runtime } from "../../app/runtime.ts";
import { count, formatDuration, formatInteger } from "../../base/text.ts";
import { el, svg } from "../kit/dom.ts";
import { isUnderWay } from "./outcome.ts";

const SLICES = 60;
const HEIGHT = 40;
const SHORTEST_SPAN_MS = 60_000;
const DAY_MS = 86_400_000;

interface TimeSlice {
  calls: number;
  failed: number;
  unknown: number;
  timed: number;
  totalMs: number;
}

export function callChart(runtime: Runtime, newestFirst: readonly AuditSummary[]): HTMLElement {
  const end = newestFirst[0]?.time ?? 0;
  const span = Math.max(end - (newestFirst.at(-1)?.time ?? 0), SHORTEST_SPAN_MS);
  const slices = Array.from({ length: SLICES }, (): TimeSlice => ({
    calls: 0,
    failed: 0,
    unknown: 0,
    timed: 0,
    totalMs: 0,
  }));
  for (const call of newestFirst) {
    const { time, outcome, networkMs } = call;
    const slicesBack = Math.min(Math.floor(((end - time) / span) * SLICES), SLICES - 1);
    const slice = slices[SLICES - 1 - slicesBack]!;
    slice.calls++;
    if (outcome === "error" || outcome === "refused") slice.failed++;
    if (outcome === "unknown" && !isUnderWay(runtime, call)) slice.unknown++;
    if (networkMs) {
      slice.timed++;
      slice.totalMs += networkMs;
    }
  }
  const sum = (key: keyof TimeSlice): number => slices.reduce((total, slice) => total + slice[key], 0);
  const meanMs = ({ totalMs, timed }: Pick<TimeSlice, "totalMs" | "timed">): number => (timed ? totalMs / timed : 0);

  const timeStyle = span < DAY_MS ? "medium" : "short";
  const dateStyle = span < DAY_MS ? undefined : "short";
  const axis = [end - span, end].map((time) =>
    new Date(time).toLocaleString([], { dateStyle, timeStyle, hourCycle: "h23" }),
  );

  function plot(
    caption: string,
    scale: (top: number) => string,
    series: [tone: string, value: (slice: TimeSlice) => number][],
  ): HTMLElement {
    const top = Math.max(...slices.flatMap((slice) => series.map(([, value]) => value(slice))));
    const bars = series.map(([tone, value]) => {
      const outline = slices.map((slice, index) =>
        value(slice) ? `M${index} ${HEIGHT}v-${Math.max(1.5, (value(slice) / top) * HEIGHT)}h.8V${HEIGHT}z` : "",
      );
      return svg("path", { class: tone, d: outline.join("") });
    });
    return el(
      "figure",
      {},
      el("figcaption", {}, el("span", { class: "grow ellipsis" }, caption), top > 0 && `Tallest bar: ${scale(top)}`),
      svg("svg", { viewBox: `0 0 ${SLICES} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true }, bars),
      el(
        "small",
        { class: "activity-axis" },
        axis.map((label) => el("span", {}, label)),
      ),
    );
  }

  const latency = sum("timed") ? formatDuration(meanMs({ totalMs: sum("totalMs"), timed: sum("timed") })) : "none yet";
  const unknown = sum("unknown") ? `, ${formatInteger(sum("unknown"))} unknown` : "";
  return el(
    "div",
    { class: "activity-chart" },
    plot(
      `${count(newestFirst.length, "call")}: ${formatInteger(sum("failed"))} failed or refused${unknown}`,
      (top) => count(top, "call"),
      [
        ["accent", ({ calls }) => calls],
        ["bad", (slice) => slice.failed + slice.unknown],
      ],
    ),
    plot(`Mean latency: ${latency}`, formatDuration, [["plain", meanMs]]),
  );
}
