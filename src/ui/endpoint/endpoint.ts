// What a terminal agent needs in order to use a page through `gangway serve --http`.
import { BridgeError } from "../../base/errors.ts";
import { aliasForUrl } from "../../base/names.ts";
import { shellQuote } from "../../base/text.ts";
import { readPageUrl } from "../../base/page-url.ts";

export interface AgentSetup {
  serve: string;
  url: string;
  claude: string;
  config: string;
}

export function buildEndpoint(typedPage: string, typedPort: string, client?: string): AgentSetup {
  const page = readPageUrl(typedPage).href;
  const port = /^\s*\d+\s*$/.test(typedPort) ? Number(typedPort) : 0;
  if (port < 1 || port > 65_535) throw new BridgeError("bad-input", "The port must be a number from 1 to 65535.");
  const url = `http://127.0.0.1:${port}/connect?${new URLSearchParams({ url: page, ...(client && { client }) })}`;
  const name = aliasForUrl(page);
  return {
    serve: `gangway serve --http ${port}`,
    url,
    claude: ["claude", "mcp", "add", "--transport", "http", name, url].map(shellQuote).join(" "),
    config: JSON.stringify({ mcpServers: { [name]: { type: "http", url } } }, null, 2),
  };
}
