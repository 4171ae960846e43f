// The site. GANGWAY_SITE_URL is where it will be deployed; WEBMCP_ORIGIN_TRIAL_TOKEN turns WebMCP on for its visitors.
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { bundleAlone, bundleForBrowser } from "./browser-bundle.ts";
import { clientMetadata } from "./client-metadata.ts";
import { bundleStyles } from "./styles.ts";

const OUT = "dist/web";

export async function build(): Promise<void> {
  const { GANGWAY_SITE_URL: site, WEBMCP_ORIGIN_TRIAL_TOKEN: token } = process.env;
  const siteUrl = site ? new URL(site.trim().replace(/\/?$/, "/")).href : "";
  if (token && !/^[\w+/=-]+$/.test(token.trim()))
    throw new Error("WEBMCP_ORIGIN_TRIAL_TOKEN is not an origin-trial token.");

  await rm(OUT, { recursive: true, force: true });
  await cp("public", OUT, { recursive: true });
  const [{ outputs }, styles] = await Promise.all([
    bundleForBrowser("main", "src/main.ts", OUT, { define: { GANGWAY_SITE_URL: JSON.stringify(siteUrl) } }),
    bundleStyles(),
    bundleAlone({ callback: "src/callback.ts" }, OUT),
  ]);
  // main.js only imports the first screen's chunk, so the page loads that directly.
  const chunks = outputs[`${OUT}/main.js`].imports.map(({ path }) => basename(path));
  await rm(`${OUT}/main.js`);
  const head = [
    ...(token ? [`<meta http-equiv="origin-trial" content="${token.trim()}" />`] : []),
    ...chunks.map((chunk) => `<script type="module" src="${chunk}"></script>`),
  ];
  const page = (await readFile("index.html", "utf8")).replace(/<script .*<\/script>/, head.join("\n    "));
  await writeFile(`${OUT}/index.html`, page);
  await writeFile(`${OUT}/styles.css`, styles);
  if (siteUrl) await writeFile(`${OUT}/client-metadata.json`, JSON.stringify(clientMetadata(siteUrl), null, 2));
}
