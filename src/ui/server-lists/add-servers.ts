// Adding servers, and telling the person what they took over or did not get.
import type { App } from "../../app/app.ts";
import type { NewServer } from "../../app/servers.ts";
import type { RemoteEntry } from "../../server-lists/read.ts";
import { importHeaders } from "../../app/listed-headers.ts";
import { addSuccessor, inherit } from "../../app/succession.ts";
import { messageOf } from "../../base/errors.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import type { Context } from "../shell/navigation.ts";
import { showNote, successionNotes } from "../shell/note.ts";

export function addTyped(app: App, added: NewServer): RemoteServer {
  return addSuccessor(app, added, successionNotes(app));
}

/** Adds the servers of an imported list. */
export function addListed({ app, nav }: Context, servers: RemoteEntry[]): void {
  const urls = servers.map(({ url }) => url);
  for (const { url, name, headers = {} } of servers) {
    function prepare({ auth, alias }: RemoteServer): void {
      const leftOut = importHeaders(auth, headers).join(", ");
      if (leftOut) showNote(`${alias.peek()} keeps its own ${leftOut}. To use the list's, sign out and import again.`);
    }
    try {
      inherit(app, { url, name }, successionNotes(app), urls);
      nav.go({ server: app.servers.add({ url, name, prepare }), tab: "Tools" });
    } catch (error) {
      app.reportProblem(`"${name}" was not added: ${messageOf(error)}`);
    }
  }
}
