import { chromium } from "@playwright/test";
import { findChrome } from "../../src/host/find-chrome.ts";

export const browserPath = () => findChrome() ?? chromium.executablePath();

/** Chromium keeps only the last `--enable-features`, so further features are named here. */
export const launchOptions = (features = ["WebMCP"], args: string[] = []) => ({
  executablePath: browserPath(),
  args: [`--enable-features=${features.join(",")}`, "--disable-quic", ...args],
});
