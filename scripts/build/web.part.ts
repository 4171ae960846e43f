// The site. GANGWAY_SITE_URL is where it will be deployed; WEBMCP_ORIGIN_TRIAL_TOKEN turns WebMCP on for its visitors.
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { bundleAlone, bundleForBrowser } from "./browser-bundle.ts";
import { clientMetadata } from "./client-metadata.ts";
import { writeLicences } from "./licences.ts";
import { bundleStyles } from "./styles.ts";

export async function build(outdir = "dist/web"): Promise<void> {
  const { GANGWAY_SITE_URL: site, WEBMCP_ORIGIN_TRIAL_TOKEN: token } = process.env;
  const siteUrl = site ? new URL(site.trim().replace(/\/?$/, "/")).href : "";
  if (token && !/^[\w+/=-]+$/.test(token.trim()))
    throw new Error("WEBMCP_ORIGIN_TRIAL_TOKEN is not an origin-trial token.");

  await rm(outdir, { recursive: true, force: true });
  await cp("public", outdir, { recursive: true });
  const [[app, workers], styles, callback] = await Promise.all([
    bundleForBrowser("main", "src/main.ts", outdir, { define: { GANGWAY_SITE_URL: JSON.stringify(siteUrl) } }),
    bundleStyles(),
    bundleAlone({ callback: "src/callback.ts" }, outdir),
  ]);
  writeLicences(outdir, [app, workers, callback]);
  // main.js only imports the first screen's chunk, so the page loads that directly.
  const chunks = app.outputs[`${outdir}/main.js`].imports.map(({ path }) => basename(path));
  await rm(`${outdir}/main.js`);
  const head = [
    ...(token ? [`<meta http-equiv="origin-trial" content="${token.trim()}" />`] : []),
    ...chunks.map((chunk) => `<script type="module" src="${chunk}"></script>`),
  ];
  const page = (await readFile("index.html", "utf8")).replace(/<script .*<\/script>/, head.join("\n    "));
  await writeFile(`${outdir}/index.html`, page);
  await writeFile(`${outdir}/styles.css`, styles);
  if (siteUrl) await writeFile(`${outdir}/client-metadata.json`, JSON.stringify(clientMetadata(siteUrl), null, 2));
}
