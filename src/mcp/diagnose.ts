// Why a connection failed. A browser reports every network fault alike, so the cause is found by elimination.
import { BridgeError, hasCode } from "../base/errors.ts";
import type { WebPage } from "../base/platform.ts";
import { isLocalHost, isLoopbackHost } from "../base/url.ts";
import type { Failures } from "./handshake.ts";
import { HttpError } from "./jsonrpc.ts";
import { offeredVersions } from "./session.ts";
import { STATELESS_VERSION } from "./versions.ts";

/** What can be found out about an address. Each is asked only if the answer is still open. */
export interface Probes {
  /** Absent outside a browser, where a failure comes with its reason. */
  page?: WebPage;
  /** Whether the server publishes how to sign in. Its 401 may lack CORS headers. */
  offersSignIn: () => Promise<boolean>;
  /** The names of the headers that carry credentials, which CORS must allow too. */
  credentialHeaders?: string[];
}

export function corsHeadersFor(origin: string, credentialHeaders: string[] = []): string {
  const more = credentialHeaders.filter((name) => name !== "authorization").map((name) => `, ${name}`);
  return [
    `Access-Control-Allow-Origin: ${origin}`,
    "Access-Control-Allow-Methods: GET, POST, DELETE",
    `Access-Control-Allow-Headers: Content-Type, Authorization, MCP-Protocol-Version, Mcp-Session-Id, Mcp-Method, Mcp-Name, Last-Event-ID${more.join("")}`,
    "Access-Control-Expose-Headers: Mcp-Session-Id, WWW-Authenticate",
  ].join("\n");
}

function closedToBrowsers(problem: string, page: WebPage, { credentialHeaders }: Probes): BridgeError {
  const fix = "It must answer OPTIONS with 204, without asking for credentials, and send these headers on every reply:";
  return new BridgeError("cors", `${problem} ${fix}\n${corsHeadersFor(page.origin, credentialHeaders)}`);
}

function notMcp(cause: BridgeError): BridgeError {
  return new BridgeError(
    "not-mcp",
    `This address is not an MCP endpoint. ${cause.message} Check the path, which is often /mcp or /sse.`,
    { cause },
  );
}

/** The server answered, and the page could read it. */
function explainAnswer(error: BridgeError, page?: WebPage): BridgeError {
  if (page && error instanceof HttpError && error.status === 403) {
    const fix = `If it checks where requests come from, add ${page.origin} to its allowed origins. Otherwise it may need credentials.`;
    return new BridgeError("origin-refused", `${error.message}\n${fix}`, { cause: error });
  }
  if (error instanceof HttpError && (error.status >= 500 || error.status === 429)) {
    return new BridgeError("http", `${error.message}\nIt may be down or busy. Try again shortly.`, { cause: error });
  }
  return hasCode(error, "http", "bad-reply") ? notMcp(error) : error;
}

async function explainSilence(
  address: string,
  failures: Failures,
  page: WebPage,
  probes: Probes,
): Promise<BridgeError> {
  const url = new URL(address);
  if (page.origin.startsWith("https:") && url.protocol === "http:" && !isLocalHost(url.hostname)) {
    return new BridgeError(
      "mixed-content",
      "This page is https, so the browser blocks plain http servers (mixed content). Use the server's https address.",
    );
  }
  const [answers, offersSignIn] = await Promise.all([page.answers(address), probes.offersSignIn()]);
  if (offersSignIn) return new BridgeError("needs-sign-in", "This server needs you to sign in.");
  // The GET needs no preflight, so a page that is not MCP may be readable where the POST was not.
  const { sse } = failures;
  if (hasCode(sse, "bad-reply") || (sse instanceof HttpError && sse.status === 404)) return notMcp(sse);
  if (answers) return closedToBrowsers("The server is reachable, but closed to browsers by CORS.", page, probes);

  if (isLocalHost(url.hostname)) {
    const state = await page.permission(isLoopbackHost(url.hostname) ? "loopback-network" : "local-network");
    if (state === "denied") {
      const fix = "Allow local network access in the site settings, at the left of the address bar, then try again.";
      return new BridgeError(
        "local-network",
        `The browser has no permission to reach your local network from this page. ${fix}`,
      );
    }
    if (state === "prompt" && !isLocalHost(new URL(page.origin).hostname)) {
      const fix =
        "Check that the server is running, try again, and choose Allow if the browser asks for local network permission.";
      return new BridgeError("unreachable", `Nothing answered at ${url.host}. ${fix}`);
    }
  }
  const certificate = url.protocol === "https:" ? " with a trusted certificate" : "";
  return new BridgeError(
    "unreachable",
    `Nothing answered at ${url.host}. Check the address, and that the server is running${certificate}.`,
  );
}

export async function diagnose(url: string, failures: Failures, probes: Probes): Promise<BridgeError> {
  const { page } = probes;
  const main = failures.session ?? failures.stateless ?? new BridgeError("network", "The connection failed.");
  if (offeredVersions(main)?.includes(STATELESS_VERSION)) {
    if (page && hasCode(failures.stateless, "network")) {
      return closedToBrowsers(
        `The server speaks only ${STATELESS_VERSION}, but its CORS rules refuse that revision's headers.`,
        page,
        probes,
      );
    }
    return (
      failures.stateless ??
      new BridgeError("unsupported-version", `The server speaks only ${STATELESS_VERSION}. Unpin the protocol version.`)
    );
  }
  if (main.code !== "network") return explainAnswer(main, page);
  return page ? explainSilence(url, failures, page, probes) : main;
}
