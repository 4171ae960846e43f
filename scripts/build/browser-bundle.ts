import { readFile } from "node:fs/promises";
import { parse, relative, resolve } from "node:path";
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

/** Points the code that starts each worker at the file that it was written to. */
function findWorkers(workers: Metafile, outdir: string): Plugin {
  return {
    name: "find-workers",
    setup(bundler) {
      bundler.onLoad({ filter: /app[\\/]platform\.ts$/, namespace: "file" }, async ({ path }) => {
        let contents = await readFile(path, "utf8");
        for (const [file, { entryPoint }] of Object.entries(workers.outputs)) {
          const written = `"./${parse(entryPoint).name}.js"`;
          if (!contents.includes(written)) throw new Error(`${path} no longer holds: ${written}`);
          contents = contents.replace(written, `"./${relative(outdir, file).replaceAll("\\", "/")}"`);
        }
        return { contents, loader: "ts" };
      });
    },
  };
}

/** An entry with its lazy chunks and the workers. Each finds the others from its own address. */
export async function bundleForBrowser(
  name: string,
  entry: string,
  outdir: string,
  { workerNames, ...options }: BuildOptions & { workerNames?: string } = {},
): Promise<[entry: Metafile, workers: Metafile]> {
  const workers = await bundleAlone(
    ["src/app/workers/validator-worker.ts", "src/app/workers/shaping-worker.ts"],
    outdir,
    workerNames,
  );
  const { metafile } = await build({
    ...TARGET,
    ...options,
    entryPoints: { [name]: entry },
    outdir,
    splitting: true,
    plugins: [keepEntryWhole(entry), findWorkers(workers, outdir)],
  });
  return [metafile, workers];
}

export async function bundleAlone(entryPoints: string[], outdir: string, entryNames = "[name]"): Promise<Metafile> {
  const { metafile } = await build({ ...TARGET, entryPoints, outdir, entryNames });
  return metafile;
}
