// Each of these loads only what it needs: `serve` must have its page loading before it has read the MCP SDK.
export async function run([command, ...args]: string[]): Promise<void> {
  if (command === "probe") return (await import("./probe.ts")).probe(args);
  if (command === "serve") return (await import("./serve.ts")).serve(args);
  return (await import("./registry.ts")).registry(args);
}
