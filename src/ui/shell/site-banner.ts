// Has the rest of the site fetched once the page is in use, and offers a reload where one would help.
import { signal } from "@preact/signals-core";
import type { Bridge } from "../../bridge/bridge.ts";
import { button } from "../kit/controls.ts";
import { el, when } from "../kit/dom.ts";

export function siteBanner(bridge: Bridge): HTMLElement {
  const news = signal("");
  async function check(): Promise<void> {
    news.value = await import("../../app/site/news.ts")
      .then(({ siteNews }) => siteNews(bridge))
      .catch(() => "Parts of Gangway could not be loaded from its host.");
  }
  let isInUse = false;
  function start(): void {
    if (isInUse) return;
    isInUse = true;
    for (const type of ["focus", "online"]) addEventListener(type, () => void check());
    void check();
  }
  // A click's connection starts after its listeners have run.
  for (const type of ["click", "keyup", "blur"]) addEventListener(type, () => setTimeout(start), { once: true });
  if (bridge.servers.peek().length > 0) start();
  return when(
    () => news.value,
    (text) =>
      el(
        "div",
        { class: "banner accent", role: "status" },
        el("span", { class: "grow" }, text),
        button("Reload", () => location.reload(), { class: "small" }),
      ),
  );
}
