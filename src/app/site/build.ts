// Which build of the site this tab runs, and whether its host has another.

export interface SiteBuild {
  id: string;
  /** The lazy chunks. */
  modules: string[];
  /** What is loaded outside the page: the workers, and the sign-in callback's files. */
  others: string[];
}

/** The build writes this into index.html. */
export function buildOf(page: Document): SiteBuild | undefined {
  const mark = page.querySelector<HTMLMetaElement>("meta[name=gangway-build]");
  if (!mark) return undefined;
  const { modules = "", others = "" } = mark.dataset;
  return { id: mark.content, modules: modules.split(" "), others: others.split(" ") };
}

/** The build that a reload would bring, or `undefined` where the host does not say. */
export async function hostedBuild(): Promise<SiteBuild | undefined> {
  const html = await fetch(location.pathname, { cache: "no-cache", redirect: "error" })
    .then((response) => response.text())
    .catch(() => "");
  // Only this tag is parsed, as the styles of a host's error page would be reported against the page's CSP.
  const [mark = ""] = /<meta [^>]*gangway-build[^>]*>/.exec(html) ?? [];
  return buildOf(new DOMParser().parseFromString(mark, "text/html"));
}
