import type { Page } from "@playwright/test";
import { HIDDEN_NOTE } from "../../src/bridge/shaping/hidden.ts";

/** An agent outside the page, on Chromium's `WebMCP` DevTools domain. */
export async function attachAgent(page: Page) {
  const cdp = await page.context().newCDPSession(page);
  const send = cdp.send.bind(cdp) as (method: string, params?: object) => Promise<Record<string, string>>;
  const on = cdp.on.bind(cdp) as (event: string, listener: (event) => void) => void;
  const tools = new Map();
  const replies = new Map();
  const replyTo = (id: string) => {
    if (!replies.has(id)) {
      const slot = {};
      replies.set(id, Object.assign(slot, { promise: new Promise((resolve) => Object.assign(slot, { resolve })) }));
    }
    return replies.get(id);
  };
  on("WebMCP.toolsAdded", (event) => event.tools.forEach((tool) => tools.set(tool.name, tool)));
  on("WebMCP.toolsRemoved", (event) => event.tools.forEach((tool) => tools.delete(tool.name)));
  on("WebMCP.toolResponded", (event) => replyTo(event.invocationId).resolve(event));
  // A navigation sends no toolsRemoved.
  on("Page.frameNavigated", ({ frame }) => frame.parentId || tools.clear());
  await send("Page.enable");
  await send("WebMCP.enable");

  /** Starts a call, and gives its reply and a way to cancel it. */
  async function start(toolName: string, input = {}) {
    const { frameId } = tools.get(toolName) ?? {};
    if (!frameId) throw new Error(`The agent sees no tool named ${toolName}.`);
    const { invocationId } = await send("WebMCP.invokeTool", { frameId, toolName, input });
    const reply = replyTo(invocationId).promise.finally(() => replies.delete(invocationId));
    return { reply, cancel: () => send("WebMCP.cancelInvocation", { invocationId }) };
  }

  const call = async (toolName: string, input = {}) => (await (await start(toolName, input)).reply).output;
  return { cdp, tools, start, call, names: () => [...tools.keys()].sort((a, b) => (a < b ? -1 : 1)) };
}

/** What a result says, apart from the note that parts of it are hidden. */
export const textOf = (result) =>
  result.content.flatMap(({ text = "" }) => (text === HIDDEN_NOTE ? [] : text)).join("\n");
