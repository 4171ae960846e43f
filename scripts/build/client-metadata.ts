import { describeClient } from "../../src/auth/oauth/client-description.ts";

/** The client ID metadata document for the site at this address, where it is served as client-metadata.json. */
export function clientMetadata(siteUrl: string): object {
  const site = URL.canParse(siteUrl) ? new URL(siteUrl) : undefined;
  if (site?.protocol !== "https:") throw new Error(`The site's URL must start with https://, but is "${siteUrl}".`);
  const folder = site.origin + site.pathname.replace(/\/(?:index\.html)?$/, "");
  return {
    client_id: `${folder}/client-metadata.json`,
    client_uri: `${folder}/`,
    ...describeClient(`${folder}/callback.html`),
  };
}
