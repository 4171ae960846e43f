// The way out when something in localStorage cannot be read.
import type { App } from "../../app/app.ts";
import { FORMAT_VERSION, unreadableKeys } from "../../app/stored.ts";
import { messageOf } from "../../base/errors.ts";
import { asRecord, tryParseJson } from "../../base/json.ts";
import { visibleText } from "../asking/visible-text.ts";
import { button, codeBlock, fold } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el } from "../kit/dom.ts";

const textOf = (key: string): string => localStorage.getItem(key) ?? "";
const isNewer = (key: string): boolean => Number(asRecord(tryParseJson(textOf(key))).version) > FORMAT_VERSION;

function setAside(app: App): void {
  const damaged = Object.entries(unreadableKeys.peek());
  // First, and again once damaged settings are gone, so that no tab's agents go ahead without the rules that are lost.
  const keepsPaused = app.mustStayPaused.peek();
  const pause = (): unknown => keepsPaused && app.settings.update((settings) => ({ ...settings, paused: true }));
  try {
    for (const [key] of damaged) localStorage.setItem(`${key}:damaged:${Date.now()}`, textOf(key));
    for (const [key, load] of damaged) {
      pause();
      localStorage.removeItem(key);
      pause();
      load();
    }
    app.problems.value = [];
  } catch (error) {
    app.reportProblem(`There is no room for a copy, so nothing was set aside: ${messageOf(error)}`);
  }
}

export async function showRepair(app: App): Promise<void> {
  const keys = Object.keys(unreadableKeys.peek());
  const needsNewer = keys.some(isNewer);
  const advice = needsNewer
    ? "A newer version of Gangway wrote this. Reload to get that version, or open the address where it runs."
    : "Gangway can set the damaged text aside and start without it. A copy stays in this site's localStorage, under the same name with “:damaged” and the time.";
  const confirmed = await showDialog<boolean>({
    title: "Stored data cannot be read",
    body: (close) => [
      el("p", {}, advice),
      keys.map((key) => fold(el("code", {}, key), () => codeBlock(visibleText(textOf(key))))),
      !needsNewer &&
        app.mustStayPaused.peek() &&
        el("p", {}, "Agents then stay paused, so that you can set any lost rules again before you choose Resume."),
      dialogActions(
        button("Cancel", () => close()),
        button(needsNewer ? "Reload" : "Set aside and start afresh", () => close(true), { class: "primary" }),
      ),
    ],
  });
  if (confirmed && needsNewer) location.reload();
  else if (confirmed) setAside(app);
}
