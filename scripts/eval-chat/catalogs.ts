import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { qualifiedName } from "../../src/base/names.ts";

export const offer = (alias: string, definitions) =>
  definitions.map((definition) => ({ name: qualifiedName(alias, definition.name), alias, definition }));

/** The tools in a folder of `SERVER.json` files, each a `tools/list` result. */
export function readCatalogs(folder: string) {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .sort()
    .flatMap((file) => offer(basename(file, ".json"), JSON.parse(readFileSync(join(folder, file), "utf8")).tools));
}
