import { shapeResult } from "../../src/bridge/shaping/shape.ts";

export const unmarked = (text: string) => text.replace(/[«»]/g, "");
export const marked = (text: string) => text.replace(/«[^»]*»/g, "[redacted]");

export const redacted = (text: string, ...rules): string =>
  shapeResult({ result: { content: [{ type: "text", text }] }, rules }).content[0]["text"];

export const redactedJson = (structuredContent, ...rules) =>
  shapeResult({ result: { content: [], structuredContent }, rules }).structuredContent;
