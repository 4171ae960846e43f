// The guest's only way out. The build defines these two globals, and they are gone before any page script runs.
import type { HostFunctions, Runnable } from "../document.ts";
import type { FromGuest, HostReply } from "../messages.ts";

type Doors = { host?: (json: string) => string; run?: (json: string) => unknown };

const { host, run } = globalThis as Doors as Required<Doors>;
delete (globalThis as Doors).host;
delete (globalThis as Doors).run;

// Kept from before the page can replace them.
export const { parse, stringify } = JSON;

export function callHost<N extends keyof HostFunctions>(
  name: N,
  ...args: Parameters<HostFunctions[N]>
): ReturnType<HostFunctions[N]> {
  const reply = parse(host(stringify([name, ...args]))) as HostReply & { name?: string };
  if ("error" in reply) throw new (reply.name === "RangeError" ? RangeError : TypeError)(reply.error);
  return reply.value as ReturnType<HostFunctions[N]>;
}

export const tell = (message: FromGuest): void => callHost("tell", message);

export const runScript = (script: Runnable): unknown => run(stringify(script));

/** Tells the host that the page wants something that only a browser has. */
export const need = (what: string): void => tell({ type: "finding", list: "needs", text: what });

export const awaited = new Map<number, (reply: HostReply) => void>();
let lastId = 0;

/** For the host functions that take an id and reply later. */
export function askHost<T>(ask: (id: number) => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const id = ++lastId;
    ask(id);
    awaited.set(id, (reply) => {
      awaited.delete(id);
      if ("error" in reply) reject(new Error(reply.error));
      else resolve(reply.value as T);
    });
  });
}
