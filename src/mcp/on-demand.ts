import type * as InUse from "./in-use.ts";

let loaded: typeof InUse | undefined;

/** Keeps the module, as even an `import()` of one that is loaded may wait for another task. */
export async function loadInUse(): Promise<typeof InUse> {
  return (loaded ??= await import("./in-use.ts"));
}
