import { expect, test } from "@playwright/test";
import { signal } from "@preact/signals-core";
import fc from "fast-check";
import { clientMetadata } from "../../scripts/build/client-metadata.ts";
import { readChallenge } from "../../src/auth/challenge.ts";
import { headersFor, secretsIn } from "../../src/auth/credentials.ts";
import {
  discover,
  providerMetadataUrls,
  resourceCovers,
  resourceMetadataUrls,
} from "../../src/auth/oauth/discovery.ts";
import { Secrets } from "../../src/secrets/secrets.ts";

const SEEDED = { seed: 3, numRuns: 300 };

test("challenges are read as servers write them", () => {
  const rows: [string | null, object][] = [
    [null, {}],
    ["Bearer", {}],
    ['Basic realm="a, Bearer scope=no", bearer Scope="a b"', { scope: "a b" }],
    ['Negotiate YWJj==, Bearer error=invalid_token, DPoP scope="other"', { error: "invalid_token" }],
    ["Bearer resource_metadata=https://a.example/m?x=1", { resource_metadata: "https://a.example/m?x=1" }],
    ['Bearer realm="x" scope = "a"', { realm: "x", scope: "a" }],
    ['error="insufficient_scope"', { error: "insufficient_scope" }],
    ['Bearer error_description="say \\"scope=x\\"", scope="cut', { error_description: 'say "scope=x"', scope: "cut" }],
  ];
  for (const [header, parameters] of rows) expect(readChallenge(header), String(header)).toEqual(parameters);
});

test("a Bearer challenge is found whatever its values and its neighbours hold", () => {
  const parameters = fc.dictionary(fc.stringMatching(/^[a-z][a-z_]{0,12}$/), fc.string(), { noNullPrototype: true });
  const write = (scheme: string, values: Record<string, string>) =>
    `${scheme} ${Object.entries(values)
      .map(([name, value]) => `${name}="${value.replace(/["\\]/g, "\\$&")}"`)
      .join(", ")}`;
  const property = fc.property(parameters, parameters, parameters, (before, bearer, after) => {
    expect(readChallenge([write("Basic", before), write("Bearer", bearer), write("DPoP", after)].join(", "))).toEqual(
      bearer,
    );
  });
  fc.assert(property, SEEDED);
});

test("a token works however it was pasted, and counts as a secret", () => {
  const token = fc.stringMatching(/^[\w.~+/-]{8,40}=?$/);
  const prefix = fc.constantFrom("", "Bearer ", "bearer  ", "Authorization: Bearer ", "Bearer Bearer ");
  const space = fc.constantFrom("", " ", "\n", "\u00a0", "\u200b", "\r\n\t");
  const property = fc.property(token, prefix, space, fc.constantFrom("", '"'), (value, lead, pad, quote) => {
    const credentials = { bearer: pad + quote + lead + value + quote + pad };
    expect(headersFor(credentials)).toEqual({ authorization: `Bearer ${value}` });
    expect(secretsIn({ credentials })).toContain(value);
  });
  fc.assert(property, SEEDED);
});

test("a header that could split the request is refused, without its value in the message", () => {
  expect(() => headersFor({ headers: { "X-Key": "hush\r\nHost: other" } })).toThrow(/^(?!.*hush).*x-key/);
});

test("discovery goes in the specification's order", () => {
  expect(resourceMetadataUrls(new URL("https://a.example/x/mcp/?key=1"))).toEqual([
    "https://a.example/.well-known/oauth-protected-resource/x/mcp",
    "https://a.example/.well-known/oauth-protected-resource",
  ]);
  expect(providerMetadataUrls(new URL("https://id.example/t/"))).toEqual([
    "https://id.example/.well-known/oauth-authorization-server/t",
    "https://id.example/.well-known/openid-configuration/t",
    "https://id.example/t/.well-known/openid-configuration",
  ]);
  expect(providerMetadataUrls(new URL("https://id.example"))).toHaveLength(2);
});

test("a resource must be the server or lie above it", () => {
  const covers = (resource: string) => resourceCovers(resource, new URL("https://a.example/team/mcp"));
  expect(["https://a.example", "https://A.example/team/", "https://a.example/team/mcp/"].every(covers)).toBe(true);
  expect(["https://a.example/te", "http://a.example", "https://a.example.org", "api://a", ""].some(covers)).toBe(false);
});

test("the client metadata document names its own address", () => {
  for (const site of ["https://a.example/app", "https://a.example/app/", "https://a.example/app/index.html"]) {
    expect(clientMetadata(site)).toMatchObject({
      client_id: "https://a.example/app/client-metadata.json",
      redirect_uris: ["https://a.example/app/callback.html"],
      application_type: "web",
    });
  }
  expect(() => clientMetadata("http://a.example")).toThrow("https://");
});

test("a public server's challenge and metadata cannot send the page to a local address", async () => {
  const asked: string[] = [];
  const session = {
    url: "https://a.example/mcp",
    challenge: { resource_metadata: "http://localhost/named" },
    store: { preferences: signal({}) },
    trace: signal([]),
    secrets: new Secrets(),
    oauthFetch: async (url: string) => {
      asked.push(url);
      return Response.json({ authorization_servers: ["http://localhost/issuer"] });
    },
  };
  await expect(discover(session, new AbortController().signal)).rejects.toThrow("is a local address");
  expect(asked).toEqual(["https://a.example/.well-known/oauth-protected-resource/mcp"]);
});

test("a header is a secret unless it only selects something", () => {
  const headers = {
    "Content-Type": "application/json",
    "X-Tenant-Id": "tenant-1",
    "X-Session-Id": "session-1",
    "X-Odd": "k7f2-9d1x",
  };
  expect(new Set(secretsIn({ credentials: { headers } }))).toEqual(new Set(["session-1", "k7f2-9d1x"]));
});
