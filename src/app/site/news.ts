import type { Bridge } from "../../bridge/bridge.ts";
import { buildOf, hostedBuild } from "./build.ts";
import { keepFiles } from "./keep-files.ts";

const NEW_VERSION = "A new version of Gangway is available. Reloading ends any call that is running.";

let keeping: Promise<void> | undefined;

/**
 * What the person should know of the page's host, or "". The first time, and again after a failure, it fetches the files
 * that this tab lacks, and rejects if it cannot.
 */
export async function siteNews(bridge: Bridge): Promise<string> {
  const build = buildOf(document);
  if (!build) return "";
  keeping ??= keepFiles(build, bridge).catch((error: unknown) => {
    keeping = undefined;
    throw error;
  });
  await keeping;
  const { id = build.id } = (await hostedBuild()) ?? {};
  return id === build.id ? "" : NEW_VERSION;
}
