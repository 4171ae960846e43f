// What stands between the person and the built-in model, and what to do about it.
import type { BuiltIn, Readiness } from "../../app/chat/readiness.ts";
import { button } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";

function progressView({ state }: BuiltIn): Child {
  const percent = (): number => (state.value.status === "downloading" ? Math.floor(state.value.progress * 100) : 0);
  // The browser reports 0 for a long while at the start, and 100 while it unpacks: a still bar would look stuck.
  const moving = (): boolean => percent() > 0 && percent() < 100;
  const caption = (): string => {
    if (moving()) return `${percent()}%`;
    return percent() === 0 ? "Starting…" : "Loading…";
  };
  return el(
    "div",
    { class: "row" },
    swap(moving, (known) =>
      el("progress", { class: "grow", "aria-label": "Download", max: 100, ...(known && { value: percent }) }),
    ),
    el("small", { "aria-hidden": true }, caption),
  );
}

export function readinessView(
  builtIn: BuiltIn,
  status: Exclude<Readiness["status"], "ready">,
  chooseEndpoint: () => void,
): HTMLElement {
  const panel = (title: string, advice: Child, action?: Child, more?: Child): HTMLElement =>
    el(
      "div",
      { class: "stack tight chat-readiness", role: "status" },
      el("strong", {}, title),
      el("p", { class: "soft" }, advice),
      more,
      el(
        "div",
        { class: "row" },
        action,
        button("Use an endpoint…", chooseEndpoint, {
          class: status === "missing" || status === "unavailable" ? "primary" : undefined,
        }),
      ),
    );
  const instead = "Or use a model of your own, through Ollama, llama.cpp or another OpenAI-compatible endpoint.";
  const internals = el("code", {}, "chrome://on-device-internals");
  switch (status) {
    case "checking":
      return panel("Looking for the built-in model…", "Loading it can take a few seconds.");
    case "missing":
      return panel(
        "This browser has no built-in model",
        `Open this page in Chrome 148 or later on a desktop, over https or on localhost. ${instead}`,
      );
    case "unavailable":
      return panel(
        "The built-in model is unavailable on this device",
        [
          "It needs 22 GB of free disk, and either over 4 GB of video memory or 16 GB of memory and 4 cores. ",
          internals,
          ` has the details. ${instead}`,
        ],
        button("Check again", builtIn.check),
      );
    case "downloadable":
      return panel(
        "The built-in model needs a download",
        "It takes a few gigabytes, once for all sites. After that it runs on this device.",
        button("Download model", builtIn.download, { class: "primary" }),
      );
    case "downloading":
      return panel(
        "Downloading the built-in model",
        "The chat unlocks by itself when it is done. You can use the other tabs meanwhile.",
        null,
        progressView(builtIn),
      );
    case "failed":
      return panel(
        "The built-in model failed to start",
        [
          () => (builtIn.state.value.status === "failed" ? builtIn.state.value.message : ""),
          " Check the connection and free disk space, or look in ",
          internals,
          ".",
        ],
        button("Try again", builtIn.check, { class: "primary" }),
      );
  }
}
