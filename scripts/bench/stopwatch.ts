// Timing inside the page, from the person's input to the frame that shows its outcome.
import type { Page } from "@playwright/test";

/** A CSS selector, with text that one of its matches must hold, or must have ceased to. */
export interface Outcome {
  selector: string;
  text?: string;
  gone?: boolean;
}

/** Source text, since the loader that runs these scripts rewrites functions in ways that a page cannot run. */
const WHEN_PAINTED = `({ selector, text, gone = false }) => new Promise((resolve) => {
  const isShown = () => [...document.querySelectorAll(selector)].some((one) => !text || one.textContent.includes(text)) !== gone;
  const changes = new MutationObserver(() => {
    if (!isShown()) return;
    changes.disconnect();
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(0);
    });
  });
  changes.observe(document, { childList: true, subtree: true, characterData: true, attributes: true });
})`;

const WATCH_TASKS = `window.longestTask = 0;
  new PerformanceObserver((list) => list.getEntries().forEach(({ duration }) => (longestTask = Math.max(longestTask, duration)))).observe({ type: "longtask" });`;

/** Waits until the page has been idle for a while, so that no step pays for the one before. */
export async function quiet(page: Page): Promise<void> {
  await page.evaluate(`(async () => {
    for (let calm = 0; calm < 5; ) {
      const start = performance.now();
      await new Promise((resolve) => setTimeout(resolve, 50));
      calm = performance.now() - start < 58 ? calm + 1 : 0;
    }
  })()`);
}

export async function timeLoad(page: Page, url: string, outcome: Outcome): Promise<number> {
  const script = await page.addInitScript(
    `window.loaded = (${WHEN_PAINTED})(${JSON.stringify(outcome)}); ${WATCH_TASKS}`,
  );
  await page.goto(url, { waitUntil: "commit" });
  const loadedAt = await page.evaluate<number>("loaded");
  await script.dispose();
  return loadedAt;
}

export async function timeInput(
  page: Page,
  event: "click" | "keydown",
  act: () => Promise<unknown>,
  outcome: Outcome,
): Promise<number> {
  await quiet(page);
  await page.evaluate(`longestTask = 0; window.timed = new Promise((resolve) => addEventListener("${event}", ({ timeStamp }) => {
    resolve((${WHEN_PAINTED})(${JSON.stringify(outcome)}).then((paintedAt) => paintedAt - timeStamp));
  }, { capture: true, once: true })); 0`);
  await act();
  return page.evaluate(
    `Promise.race([timed, new Promise((_, reject) => setTimeout(reject, 60000, new Error(${JSON.stringify(`Never shown: ${JSON.stringify(outcome)}`)})))])`,
  );
}

/** Since the last timed input. Browsers report only tasks of 50 ms or more, so 0 means that there was none. */
export async function longestTask(page: Page): Promise<number> {
  await quiet(page);
  return page.evaluate("longestTask");
}

export async function heapMb(page: Page): Promise<number> {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("HeapProfiler.collectGarbage");
  return (await cdp.send("Runtime.getHeapUsage")).usedSize / 1e6;
}
