// The suite imports fs.globSync, which Node 20 lacks and the client scenarios never call. This supplies the name.
import fs from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const STAND_IN = `export * from "node:fs"; export function globSync() { throw new Error("globSync needs Node 22."); }`;

export function resolve(specifier, context, next) {
  if (specifier !== "fs" || !context.parentURL?.includes("/conformance/dist/")) return next(specifier, context);
  return { url: `data:text/javascript,${encodeURIComponent(STAND_IN)}`, shortCircuit: true };
}

if (isMainThread && !("globSync" in fs)) register(import.meta.url);
