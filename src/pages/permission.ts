import { BridgeError } from "../base/errors.ts";
import { isLoopbackHost } from "../base/url.ts";

/** Whether a `Permissions-Policy` leaves the document itself the `tools` feature. The last entry counts. */
function policyAllows(policy: string, origin: string): boolean {
  const allowlist = [...policy.matchAll(/(?:^|[,\n])\s*tools=(\([^)]*\)|[^,;\s]+)/g)].at(-1)?.[1];
  if (allowlist === undefined) return true;
  return allowlist.split(/[\s()]+/).some((entry) => {
    if (entry === "*" || entry === "self") return true;
    const [before = "", after] = entry.replace(/^"|\/?"$/g, "").split("*");
    return after === undefined ? before === origin : origin.startsWith(before) && origin.endsWith(after);
  });
}

/** Throws where Chrome would give this document no WebMCP. Header names are in lower case. */
export function assertToolsAllowed(url: URL, headers: Record<string, string | undefined>): void {
  const refuse = (reason: string): never => {
    throw new BridgeError("blocked", `${url.origin} ${reason}`);
  };
  if (!policyAllows(headers["permissions-policy"] ?? "", url.origin)) {
    refuse("forbids agents its tools with the header Permissions-Policy: tools=(). Only the site can change that.");
  }
  if (headers["origin-agent-cluster"]?.trim() === "?0") {
    refuse("sends Origin-Agent-Cluster: ?0, which turns WebMCP off.");
  }
  if (url.protocol === "http:" && !isLoopbackHost(url.hostname)) {
    refuse("is not a secure context, so it has no WebMCP. Use https, or localhost.");
  }
}
