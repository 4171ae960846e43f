import { signal } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import { settleOldQueue } from "../../app/audit/upload.ts";
import { messageOf } from "../../base/errors.ts";
import { openableUrl, readTypedUrl } from "../../base/url.ts";
import { button, errorNotice, labelled, textInput } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el } from "../kit/dom.ts";

export function showEndpointDialog({ settings, audit }: App): Promise<unknown> {
  const typed = signal(settings.current.peek().auditEndpoint ?? "");
  const error = signal("");
  return showDialog({
    title: "Copy the log to an endpoint",
    body(close) {
      function save(event: Event): void {
        event.preventDefault();
        try {
          const auditEndpoint = typed.peek().trim() ? readTypedUrl(typed.peek()) : undefined;
          if (auditEndpoint && !openableUrl(auditEndpoint))
            throw new Error(
              "Records hold arguments and results, so the endpoint must be https, or http on this machine.",
            );
          if (!settings.current.peek().auditEndpoint) settleOldQueue(audit).catch(reportError);
          settings.update((now) => ({ ...now, auditEndpoint }));
          close();
        } catch (caught) {
          error.value = messageOf(caught);
        }
      }
      const hint =
        "From now on, each record is posted there as JSON lines until it is accepted. Records that wait for another address are not sent here. Leave it empty to stop.";
      return el(
        "form",
        { class: "stack", onsubmit: save },
        labelled("Endpoint URL", textInput(typed, { placeholder: "https://logs.example.com/gangway" }), hint),
        errorNotice(error),
        dialogActions(
          button("Cancel", () => close()),
          el("button", { class: "primary" }, "Save"),
        ),
      );
    },
  });
}
