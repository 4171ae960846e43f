// Finding the launcher that serves this page, if one does.
import { signal } from "@preact/signals-core";
import type { Launcher } from "./launch.ts";

export type { Launcher };

/** A launcher serves this page, but the page was not opened by the link that holds its token. */
export const launcherLocked = signal(false);

const TOKEN_KEY = "gangway.launcher-token.1";
let linkToken: string | undefined;

function takeTokenFromLink(): boolean {
  const token = /^#launcher=([\w-]+)/.exec(location.hash)?.[1];
  if (!token) return false;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    // Other tabs, and tabs left from an earlier launch, find it here.
    localStorage.setItem(TOKEN_KEY, token);
  } catch {
    linkToken = token;
  }
  return true;
}

export async function findLauncher(): Promise<Launcher | undefined> {
  if (!document.querySelector("meta[name=gangway-launcher]")) return undefined;
  takeTokenFromLink();
  // Pasting the link into a tab that shows the app loads nothing by itself.
  addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
  try {
    const { joinLaunch } = await import("./launch.ts");
    return await joinLaunch(() => linkToken ?? localStorage.getItem(TOKEN_KEY));
  } catch {
    launcherLocked.value = true;
    return undefined;
  }
}
