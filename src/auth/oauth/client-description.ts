import { isLoopbackHost } from "../../base/url.ts";

/** What Gangway says of itself, in a registration or in its client ID metadata document. */
export function describeClient(redirectUri: string): Record<string, string | string[]> {
  return {
    client_name: "Gangway",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
    application_type: isLoopbackHost(new URL(redirectUri).hostname) ? "native" : "web",
  };
}
