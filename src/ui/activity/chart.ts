// Calls and their latency over the time that the listed calls span.
import type { AuditSummary } from "../../app/audit/store.ts";
import { count, formatDuration, formatInteger } from "../../base/text.ts";
import { el, svg } from "../kit/dom.ts";

const SLICES = 60;
const HEIGHT = 40;
const SHORTEST_SPAN_MS = 60_000;

interface TimeSlice {
  calls: number;
  failed: number;
  timed: number;
  totalMs: number;
}

export function callChart(newestFirst: readonly AuditSummary[]): HTMLElement {
  const end = newestFirst[0]?.time ?? 0;
  const span = Math.max(end - (newestFirst.at(-1)?.time ?? 0), SHORTEST_SPAN_MS);
  const slices = Array.from({ length: SLICES }, (): TimeSlice => ({ calls: 0, failed: 0, timed: 0, totalMs: 0 }));
  for (const { time, outcome, networkMs } of newestFirst) {
    const slicesBack = Math.min(Math.floor(((end - time) / span) * SLICES), SLICES - 1);
    const slice = slices[SLICES - 1 - slicesBack]!;
    slice.calls++;
    if (outcome === "error" || outcome === "refused") slice.failed++;
    if (networkMs) {
      slice.timed++;
      slice.totalMs += networkMs;
    }
  }
  const sum = (key: keyof TimeSlice): number => slices.reduce((total, slice) => total + slice[key], 0);
  const meanMs = ({ totalMs, timed }: Pick<TimeSlice, "totalMs" | "timed">): number => (timed ? totalMs / timed : 0);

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
      el("figcaption", {}, el("span", { class: "grow ellipsis" }, caption), top > 0 && `top: ${scale(top)}`),
      svg("svg", { viewBox: `0 0 ${SLICES} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true }, bars),
    );
  }

  const latency = sum("timed") ? formatDuration(meanMs({ totalMs: sum("totalMs"), timed: sum("timed") })) : "none yet";
  return el(
    "div",
    { class: "activity-chart" },
    plot(
      `${count(newestFirst.length, "call")} in ${formatDuration(span)}, ${formatInteger(sum("failed"))} failed or refused`,
      (top) => formatInteger(top),
      [
        ["accent", ({ calls }) => calls],
        ["bad", ({ failed }) => failed],
      ],
    ),
    plot(`Mean latency: ${latency}`, formatDuration, [["plain", meanMs]]),
  );
}
