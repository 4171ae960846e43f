// Each step of signing in, with its request and reply.
import type { ServerAuth, TraceStep } from "../../auth/types.ts";
import { badge, codeBlock, fold, notice } from "../kit/controls.ts";
import { el, scoped, swap, type Child } from "../kit/dom.ts";
import { copyButton } from "../kit/transfer.ts";

const OUTCOMES = { ok: ["OK", "good"], miss: ["Miss", undefined], failed: ["Failed", "bad"] } as const;

/** A form or a query string, decoded, with one parameter to a line. */
const spread = (query: string): string =>
  [...new URLSearchParams(query)].map(([name, value]) => `${name} = ${value}`).join("\n");

function message(
  label: string,
  start: string | undefined,
  { headers = {}, body }: NonNullable<TraceStep["reply"]>,
): Child {
  const head = [start, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].filter(Boolean);
  const text = [head.join("\n"), body && /^\w+=\S*$/.test(body) ? spread(body) : body].filter(Boolean).join("\n\n");
  return el("div", {}, el("small", {}, label), codeBlock(text));
}

function stepView({ title, outcome, note, via, request, reply }: TraceStep): HTMLElement {
  const [label, tone] = OUTCOMES[outcome];
  const [address, query] = request?.url.split(/\?(.*)/) ?? [];
  const summary = el(
    "span",
    { class: "auth-step" },
    badge(label, tone),
    el("strong", {}, title),
    el("span", { class: "grow ellipsis mono" }, address?.replace(/^https?:\/\//, "")),
    via === "relay" && badge("relay", "accent", "Sent through the launcher"),
    reply?.status ? el("span", { class: "mono" }, reply.status) : null,
  );
  const details = (): Child =>
    el(
      "div",
      { class: "stack tight auth-step-details" },
      note && (outcome === "failed" ? notice("warn", note) : el("p", { class: "auth-wrap" }, note)),
      request && message("Request", `${request.method} ${address}`, { ...request, body: request.body ?? query }),
      reply && message("Reply", reply.status ? `HTTP ${reply.status}` : undefined, reply),
    );
  return el("li", {}, fold(summary, details, outcome === "failed"));
}

export function traceView(auth: ServerAuth): HTMLElement {
  // Steps that were already shown keep their elements, and so stay open.
  const built = new WeakMap<TraceStep, HTMLElement>();
  const rowOf = (step: TraceStep): HTMLElement => {
    if (!built.has(step)) built.set(step, scoped(() => stepView(step))[0]);
    return built.get(step)!;
  };
  return swap(
    () => auth.trace.value,
    (steps) =>
      steps.length === 0
        ? el("p", { class: "soft" }, "The steps of the next sign-in will show here.")
        : [
            el("ol", { class: "auth-trace", "aria-label": "OAuth trace" }, steps.map(rowOf)),
            el(
              "div",
              { class: "row" },
              copyButton("Copy trace", () => JSON.stringify(steps, null, 2)),
              el("small", {}, "Secrets are masked."),
            ),
          ],
  );
}
