import { resolve } from "node:path";
import { build, type BuildOptions, type Metafile, type Plugin } from "esbuild";

const TARGET = {
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  metafile: true,
} satisfies BuildOptions;

/**
 * esbuild makes a chunk for each set of entries that share code, which would scatter the first screen over dozens of
 * files. Once every lazy module also imports the entry, all that the entry needs is shared by all, and is one file.
 */
function keepEntryWhole(entry: string): Plugin {
  return {
    name: "keep-entry-whole",
    setup(bundler) {
      bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
        kind === "dynamic-import" ? { path: resolve(resolveDir, path), namespace: "lazy" } : undefined,
      );
      bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
        contents: `import ${JSON.stringify(resolve(entry))}; export * from ${JSON.stringify(path)};`,
        resolveDir: ".",
      }));
    },
  };
}

/** An entry with its lazy chunks and the workers, all side by side, since each finds the others beside itself. */
export async function bundleForBrowser(
  name: string,
  entry: string,
  outdir: string,
  options: BuildOptions = {},
): Promise<[entry: Metafile, workers: Metafile]> {
  const workers = {
    "validator-worker": "src/app/workers/validator-worker.ts",
    "shaping-worker": "src/app/workers/shaping-worker.ts",
  };
  const [{ metafile }, workersMetafile] = await Promise.all([
    build({
      ...TARGET,
      ...options,
      entryPoints: { [name]: entry },
      outdir,
      splitting: true,
      plugins: [keepEntryWhole(entry)],
    }),
    bundleAlone(workers, outdir),
  ]);
  return [metafile, workersMetafile];
}

export async function bundleAlone(entryPoints: Record<string, string>, outdir: string): Promise<Metafile> {
  const { metafile } = await build({ ...TARGET, entryPoints, outdir });
  return metafile;
}
