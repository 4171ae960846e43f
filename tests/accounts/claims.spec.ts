import { expect, test } from "@playwright/test";
import { findClaims } from "../../src/auth/oauth/claims.ts";
import { jwt } from "./support.ts";

const issuer = "https://login.example";

for (const [what, requestedScope, host, sub, name] of [
  ["gives the name", "openid", issuer, "1", "ann@example.com"],
  ["is not believed about another subject", "openid", issuer, "2", undefined],
  ["is not asked without the openid scope", "notes", issuer, "1", undefined],
  ["is not sent the token at another origin", "openid", "https://other.example", "1", undefined],
]) {
  test(`the userinfo endpoint ${what}`, async () => {
    const context = { oauthFetch: async () => Response.json({ sub, email: "ann@example.com" }) };
    const provider = { issuer, token_endpoint: `${issuer}/token`, userinfo_endpoint: `${host}/me` };
    const claims = await findClaims(context, { provider, requestedScope, accessToken: "opaque" }, jwt({ sub: "1" }));
    expect(claims).toEqual({ iss: issuer, sub: "1", name });
  });
}
