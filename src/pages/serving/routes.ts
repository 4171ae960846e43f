// Which pages each URL of `serve --http` offers.
import { messageOf } from "../../base/errors.ts";
import { readPageUrl } from "../../base/page-url.ts";
import { serveOverHttp, type HttpOptions, type HttpRefusal, type HttpServer } from "../../serve/http.ts";
import type { HandleWording, Offering } from "../../serve/toolbox.ts";
import { ClientPages } from "./client-pages.ts";
import { pageToolbox } from "./page-toolbox.ts";
import type { Pool } from "./pool.ts";

interface PagesOverHttp extends Pick<HttpOptions, "host" | "port" | "token"> {
  /** What `/mcp` serves. With none, it offers the tools that open pages. */
  addresses: URL[];
}

const HANDLE = "gangway_page";

const HANDLE_WORDING: HandleWording = {
  argument: HANDLE,
  description: "From an earlier result, to go on with that page as it is now. Leave it out to start on a fresh page.",
  introduce: (handle) =>
    `This call ran on a fresh page. To go on with it, pass "${HANDLE}": "${handle}" in your next calls.`,
};

function offeringOf(pool: Pool, addresses: URL[]): Offering {
  return {
    scope: addresses.join(" "),
    handleWording: HANDLE_WORDING,
    createToolbox: () => pageToolbox(new ClientPages(pool, addresses)),
  };
}

function route(pool: Pool, configured: URL[], { pathname, searchParams }: URL): Offering | HttpRefusal {
  if (pathname === "/" || /^\/mcp\/?$/.test(pathname)) return offeringOf(pool, configured);
  if (!/^\/connect\/?$/.test(pathname)) return { status: 404, message: "Use /mcp or /connect?url=PAGE." };
  const named = searchParams.getAll("url");
  if (named.length !== 1)
    return { status: 400, message: "Name one page: /connect?url=PAGE, with PAGE percent-encoded." };
  try {
    return offeringOf(pool, named.map(readPageUrl));
  } catch (error) {
    return { status: 400, message: messageOf(error) };
  }
}

export function servePagesOverHttp(pool: Pool, { addresses, ...listening }: PagesOverHttp): Promise<HttpServer> {
  return serveOverHttp({
    ...listening,
    isPublic: pool.options.open.publicOnly === true,
    route: (url) => route(pool, addresses, url),
    onRefused: (status) => pool.options.log("refused", { status }),
  });
}
