import type { App } from "../../app/app.ts";
import { safeRow, toCurl } from "../../app/wire-export.ts";
import type { WireRow } from "../../app/wire-log.ts";
import { MASK } from "../../secrets/names.ts";
import { button, codeBlock, fold, notice } from "../kit/controls.ts";
import { el, type Child } from "../kit/dom.ts";
import { copyButton } from "../kit/transfer.ts";
import { jsonTree } from "../result/json-tree.ts";
import { showRawRequest } from "./raw-request.ts";

function headerLines(headers: Record<string, string>): string[] {
  return Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
}

export function wireDetail(app: App, row: WireRow): Child {
  const safe = safeRow(row);
  const { http, message, reply, error, stderr, direction } = safe;
  const canResend = direction === "out" && message?.method !== undefined;
  const canCopy = http !== undefined && !row.server.options.stdio;
  const headers = (): Child =>
    http &&
    codeBlock(
      [
        `${http.method} ${http.url}`,
        ...headerLines(http.requestHeaders),
        "",
        http.status ? `HTTP ${http.status}` : "No response",
        ...headerLines(http.responseHeaders),
      ].join("\n"),
    );
  return [
    (http || canResend) &&
      el(
        "div",
        { class: "row" },
        canResend && button("Edit and resend", () => showRawRequest(app, row.server, row), { class: "small" }),
        canCopy && copyButton("Copy as curl", () => toCurl(safe)),
        canCopy && toCurl(safe).includes(MASK) && el("small", {}, `Fill in each ${MASK} before you run it.`),
      ),
    typeof error === "string" && notice("bad", error),
    typeof stderr === "string" && codeBlock(stderr),
    el(
      "div",
      {},
      http && fold("Headers", headers, !message),
      reply && fold("Reply", () => jsonTree(reply), true),
      message &&
        fold(
          message.id === undefined ? "Notification" : message.method ? "Request" : "Response",
          () => jsonTree(message),
          true,
        ),
    ),
  ];
}
