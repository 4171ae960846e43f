import { BridgeError } from "./errors.ts";
import { readTypedUrl } from "./url.ts";

/** A page's web address as typed. Unlike a server's, it keeps its fragment, which may be a route. */
export function readPageUrl(typed: string): URL {
  if (/^\s*(?:file:|\.{0,2}[/\\](?!\/)|~|[a-z]:\\)/i.test(typed)) {
    throw new BridgeError("blocked", "A local file cannot be opened this way. Only the person can: gangway serve FILE");
  }
  try {
    return new URL(/#.*[^\s"'`>]/.exec(typed)?.[0] ?? "", readTypedUrl(typed));
  } catch (cause) {
    const example = "an http or https address with no password in it, such as https://example.com/shop";
    throw new BridgeError("bad-url", `A page needs ${example}.`, { cause });
  }
}
