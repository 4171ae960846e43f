import { text as readBody } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { listen } from "../support/http.ts";
import { CORS } from "../support/mock-server.ts";

export const rowsOf = (page: Page) => page.getByRole("listbox", { name: "Calls" }).getByRole("option");
export const detailOf = (page: Page) => page.getByRole("group", { name: "Call" });
export const search = (page: Page, query: string) => page.getByRole("searchbox", { name: "Search calls" }).fill(query);

/** An audit endpoint, which takes records while it is `up`. */
export async function collector(up = true) {
  const state = { up, received: "" };
  const host = await listen(async (request, response) => {
    const body = await readBody(request);
    if (state.up) state.received += body;
    response.writeHead(state.up || request.method === "OPTIONS" ? 204 : 503, CORS).end();
  });
  return Object.assign(state, host);
}

export async function setEndpoint(app, url: string) {
  await app.tab("Activity");
  await app.button("Remote endpoint").click();
  await app.page.getByRole("textbox", { name: "Endpoint URL" }).fill(url);
  await app.button("Save").click();
}

/** Adds a rule to the server that is shown. */
export async function addRule(app, kind: string, rule: string) {
  await app.tab("Server");
  await app.page.getByRole("combobox", { name: "Redact by" }).selectOption(kind);
  await app.page.getByRole("textbox", { name: "What to redact" }).fill(rule);
  await app.button("Add rule").click();
}
