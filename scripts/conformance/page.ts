// A site that embeds the built library, and does the same with every server: connect, sign in, call each tool.
// It is not told the scenario's name. It pins no protocol version, so the library finds each server's era itself.
import { findLauncher } from "../../src/app/launcher.ts";
import type * as Library from "../../src/library.ts";

/** What a scenario gives a client: an OAuth client ID, or calls to make. */
export interface Context {
  client_id?: string;
  client_secret?: string;
  clientMetadataUrl?: string;
  toolCalls?: { name: string; arguments: Record<string, unknown> }[];
}

const SAMPLES = { string: "sample", number: 2, integer: 2, boolean: true, array: [], object: {} };

function sampleCall({ name, inputSchema }: Library.Tool) {
  const { properties = {}, required = [] } = inputSchema as { properties?: object; required?: string[] };
  return { name, arguments: Object.fromEntries(required.map((key) => [key, SAMPLES[properties[key]?.type] ?? {}])) };
}

export async function exercise(url: string, context: Context) {
  const launcher = await findLauncher();
  if (!launcher) throw new Error("The launcher does not answer.");
  const { createBridge }: typeof Library = await import(new URL("lib/gangway.js", location.href).href);
  const bridge = createBridge({
    clientMetadataUrl: context.clientMetadataUrl,
    askSignIn: (server) => server.signIn(),
    policy: { consent: "allow" },
  });
  try {
    const server = await bridge.connect(url, {
      alias: "server",
      fetch: launcher.relayFor(url),
      oauth: { clientId: context.client_id, clientSecret: context.client_secret },
    });
    // As the test bench's "send anyway" does, since some given calls break their own schema on purpose.
    const options = { caller: "person", skipValidation: context.toolCalls !== undefined } as const;
    const calls = context.toolCalls ?? server.tools.map(sampleCall);
    return await Promise.all(calls.map((call) => bridge.call(`server__${call.name}`, call.arguments, options)));
  } finally {
    bridge.close();
  }
}
