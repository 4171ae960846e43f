import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { attachAgent } from "./agent.ts";
import { listen } from "./http.ts";

export const STRICT_CSP = "default-src 'self'; connect-src http://127.0.0.1:*; img-src 'self' data:";

/** Someone else's site, which loads the built library as `gangway`. It sends its CSP with every file. */
export function serveSite(body = "", css = "", csp = STRICT_CSP) {
  const files = {
    "/": [
      "text/html",
      `<!doctype html><html lang="en"><title>Site</title><link rel="icon" href="data:,"><link rel="stylesheet" href="site.css"><script type="module" src="site.js"></script><body>${body}`,
    ],
    "/site.css": ["text/css", css],
    "/site.js": ["text/javascript", 'window.gangway = await import("./lib/gangway.js");'],
  };
  return listen(async ({ url }, response) => {
    const [type, content] = files[url] ?? ["text/javascript", await readFile(`dist${url}`).catch(() => undefined)];
    response
      .writeHead(content === undefined ? 404 : 200, {
        "content-type": type,
        ...(csp && { "content-security-policy": csp }),
      })
      .end(content);
  });
}

export async function openSite(page: Page, origin: string) {
  await page.goto(origin);
  await page.locator("html").evaluate(() => import(`${location.origin}/site.js`).then(() => {}));
  return attachAgent(page);
}
