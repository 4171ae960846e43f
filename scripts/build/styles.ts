import { readdirSync } from "node:fs";
import { build } from "esbuild";

/** One style sheet: the tokens, then the sheets in the given folders of src/ui, or in all of them. */
export async function bundleStyles(folders?: string[]): Promise<string> {
  const sheets = (readdirSync("src/ui", { recursive: true }) as string[])
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".css") && (folders?.includes(file.split("/")[0]) ?? true))
    .sort();
  const contents = ["styles.css", ...sheets.map((file) => `src/ui/${file}`)]
    .map((file) => `@import "./${file}";`)
    .join("");
  const { outputFiles } = await build({
    stdin: { contents, loader: "css", resolveDir: "." },
    bundle: true,
    minify: true,
    write: false,
  });
  return outputFiles[0].text;
}
