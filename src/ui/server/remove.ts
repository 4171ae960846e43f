import type { RemoteServer } from "../../bridge/remote-server.ts";
import { button } from "../kit/controls.ts";
import { confirmAction } from "../kit/dialog.ts";
import type { Context } from "../shell/navigation.ts";

export function removeButton({ app }: Context, server: RemoteServer): HTMLElement {
  async function remove(): Promise<void> {
    const hasSomethingToLose = server.connection.info.peek() !== undefined || server.identity.peek() !== "";
    const message = "Its credentials and grants are forgotten. Its policies, saved calls and activity are kept.";
    if (!hasSomethingToLose || (await confirmAction(`Remove ${server.alias.peek()}?`, message, "Remove")))
      app.servers.remove(server);
  }
  return button("Remove server", remove, { class: "danger" });
}
