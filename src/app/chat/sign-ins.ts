// Under whose sign-ins the open conversation was held. It is stored, since they may change while the chat is not loaded.
import type { Bridge } from "../../bridge/bridge.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { stored, type Stored } from "../stored.ts";

export class ChatSignIns {
  readonly #bridge: Bridge;
  /** By URL, the tenure of each server that the conversation could use. */
  readonly #noted: Stored<Record<string, string>>;

  constructor(bridge: Bridge, onProblem: (message: string) => void) {
    this.#bridge = bridge;
    this.#noted = stored("gangway:chat-sign-ins", {}, onProblem, "sessionStorage");
  }

  /** The servers whose sign-in is no longer the one that was noted. One that was removed is `undefined`. */
  changed(): (RemoteServer | undefined)[] {
    const servers = this.#bridge.servers.value;
    return Object.entries(this.#noted.current.value).flatMap(([url, tenure]) => {
      const server = servers.find(({ id }) => id === url);
      return (server?.auth.tenure.value ?? "") === tenure ? [] : [server];
    });
  }

  /** Adds the servers that can be used now. */
  note(): void {
    const live = this.#bridge.servers.value.filter((server) => server.live.value);
    const tenures = Object.fromEntries(live.map(({ id, auth }) => [id, auth.tenure.peek()]));
    this.#noted.update((noted) => ({ ...tenures, ...noted }));
  }

  startAfresh(): void {
    this.#noted.update(() => ({}));
    this.note();
  }
}
