// What the sidebar, the first screen and the palette can all do.
import { DEMO_URL } from "../../app/servers.ts";
import { messageOf } from "../../base/errors.ts";
import { openServer } from "./connect-form.ts";
import type { Context } from "./navigation.ts";

export function openDemo(context: Context): Promise<unknown> {
  return openServer(context, { url: DEMO_URL, name: "demo" });
}

export async function importServers({ app, nav }: Context): Promise<void> {
  const { showImport } = await import("../server-lists/dialogs.ts");
  await showImport((servers) => {
    for (const server of servers) {
      try {
        nav.go({ server: app.servers.add(server), tab: "Tools" });
      } catch (error) {
        app.reportProblem(`"${server.name}" was not added: ${messageOf(error)}`);
      }
    }
  });
}

export async function exportServers({ app }: Context): Promise<void> {
  const { exportAll } = await import("../server-lists/dialogs.ts");
  await exportAll(app);
}

export async function showEndpointBuilder(): Promise<void> {
  const { showEndpointBuilderDialog } = await import("../endpoint/endpoint-builder.ts");
  await showEndpointBuilderDialog();
}
