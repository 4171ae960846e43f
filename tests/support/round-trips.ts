import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { openApp } from "./app.ts";
import { CORS, mockServer } from "./mock-server.ts";

/** Long enough that requests which were sent together all arrive before any is answered. */
const LATENCY_MS = 200;

/** The longest chain of requests, preflights included, that a first visit waits on for its tools. */
export async function roundTripsToTools(page: Page, siteUrl: string, era: "stateless" | "session") {
  let [answered, listedAt] = [0, 0];
  const { "access-control-max-age": _unset, ...cors } = CORS;
  const server = await mockServer({
    era,
    cors,
    async intercept({ message, request }) {
      const depth = answered + 1;
      await setTimeout(LATENCY_MS);
      answered = Math.max(answered, depth);
      if (message.method === "tools/list" && (era === "stateless" || request.headers["mcp-session-id"]))
        listedAt ||= depth;
    },
  });
  try {
    await (await openApp(page, siteUrl)).connect(server.url);
    return listedAt;
  } finally {
    await server.close();
  }
}
