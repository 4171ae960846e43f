import type { RemoteEntry } from "../../server-lists/read.ts";
import { importHeaders } from "../../app/listed-headers.ts";
import { inherit } from "../../app/succession.ts";
import { messageOf } from "../../base/errors.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import type { Context } from "../shell/navigation.ts";
import { showNote } from "../shell/note.ts";

/** Adds the servers of an imported list. */
export function addListed({ app, nav }: Context, servers: RemoteEntry[]): void {
  const urls = servers.map(({ url }) => url);
  for (const { url, name, headers = {} } of servers) {
    function prepare({ auth, alias }: RemoteServer): void {
      const leftOut = importHeaders(auth, headers).join(", ");
      if (leftOut) showNote(`${alias.peek()} keeps its own ${leftOut}. To use the list's, sign out and import again.`);
    }
    try {
      inherit(app, { url, name }, showNote, urls);
      nav.go({ server: app.servers.add({ url, name, prepare }), tab: "Tools" });
    } catch (error) {
      app.reportProblem(`"${name}" was not added: ${messageOf(error)}`);
    }
  }
}
