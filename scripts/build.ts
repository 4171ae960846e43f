// Builds dist/. With arguments, builds only those parts: `npm run build -- web library`.
import { readdirSync } from "node:fs";

const all = readdirSync(new URL("build/", import.meta.url))
  .filter((file) => file.endsWith(".part.ts"))
  .map((file) => file.replace(".part.ts", ""));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all;

await Promise.all(wanted.map(async (part) => (await import(`./build/${part}.part.ts`)).build()));
