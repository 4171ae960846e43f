import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

async function listTools(server: string, ...args: string[]) {
  const entry = `node_modules/@modelcontextprotocol/${server}/dist/index.js`;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [entry, ...args], stderr: "ignore" }),
  );
  const { tools } = await client.listTools().finally(() => client.close());
  return tools;
}

/** The tools of the real servers among the development dependencies. */
export async function installedTools() {
  const lists = await Promise.all([listTools("server-everything"), listTools("server-filesystem", "tests")]);
  return lists.flat();
}
