// What is kept for one server. Secrets stay with the tab unless the person asks to have them remembered.
import { signal, type ReadonlySignal } from "@preact/signals-core";
import { onAbort } from "../base/async.ts";
import type { Credentials, Tokens, OAuthClient, OAuthSettings } from "./types.ts";

const FORMAT = 1;

export interface HeldCredentials {
  id?: string;
  remember?: boolean;
  credentials?: Credentials;
  grant?: Tokens;
  clientSecret?: string;
  /** A registered client that has a secret. */
  client?: OAuthClient;
}

export interface Preferences {
  settings?: Omit<OAuthSettings, "clientSecret">;
  /** The provider at which the typed client id was first used. */
  clientIssuer?: string;
  /** A registered client that has no secret. */
  client?: OAuthClient;
}

export interface Store {
  secrets: ReadonlySignal<HeldCredentials>;
  preferences: ReadonlySignal<Preferences>;
  setSecrets(change: HeldCredentials): void;
  setPreferences(change: Preferences): void;
  /** Keeps a registered client where its secret, if it has one, belongs. With none, forgets it. */
  setClient(client?: OAuthClient): void;
  clear(): void;
}

type Area = "localStorage" | "sessionStorage";

/** Where a sign-in by full-page redirect waits for the person to come back. */
export const PENDING_KEY = "gangway.sign-in";

/** Unlike `randomUUID`, this works on a page that is served over plain http. */
export const newIdentity = (): string => crypto.getRandomValues(new Uint32Array(3)).join("-");

function readEntry(area: Area, key: string): { format: number; value: unknown } | undefined {
  try {
    return JSON.parse(globalThis[area][key]);
  } catch {
    return undefined;
  }
}

export function read<T>(area: Area, key: string): T | undefined {
  const entry = readEntry(area, key);
  return entry?.format === FORMAT ? (entry.value as T) : undefined;
}

/** Stores the value, or with none removes it. What a newer Gangway wrote is left alone. */
export function write(area: Area, key: string, value?: object): void {
  if (Number(readEntry(area, key)?.format) > FORMAT) return;
  try {
    if (value) globalThis[area].setItem(key, JSON.stringify({ format: FORMAT, value }));
    else globalThis[area].removeItem(key);
  } catch {
    // Storage is blocked or full: the value lasts as long as the page.
  }
}

export function openStore(url: string, lifetime: AbortSignal, inMemory = false): Store {
  const key = `gangway.auth ${url}`;
  const preferencesKey = `gangway.oauth ${url}`;
  const secrets = signal<HeldCredentials>(
    inMemory ? {} : (read("sessionStorage", key) ?? read("localStorage", key) ?? {}),
  );
  const preferences = signal(read<Preferences>("localStorage", preferencesKey) ?? {});
  const tabs = new BroadcastChannel(key);
  // The channel outlives `lifetime` for sending: a refresh under way must still reach the other tabs.
  onAbort(lifetime, () => (tabs.onmessage = null));

  function hold(next: HeldCredentials): void {
    write("sessionStorage", key, !next.remember && (next.id || next.clientSecret || next.client) ? next : undefined);
    secrets.value = next;
  }

  function replace(next: HeldCredentials): void {
    if (inMemory) {
      secrets.value = next;
      return;
    }
    const before = secrets.peek();
    if (next.remember || before.remember) write("localStorage", key, next.remember ? next : undefined);
    tabs.postMessage({ before, next });
    hold(next);
  }

  function prefer(next?: Preferences): void {
    write("localStorage", preferencesKey, next);
    tabs.postMessage({ preferred: (preferences.value = next ?? {}) });
  }

  tabs.onmessage = ({
    data,
  }: MessageEvent<{ before: HeldCredentials; next: HeldCredentials; preferred?: Preferences }>) => {
    const mine = secrets.peek();
    if (data.preferred) preferences.value = data.preferred;
    else if (inMemory) return;
    // A duplicated tab starts with a copy of the same sign-in, and must follow it as a remembering tab does.
    else if (mine.id && mine.id === data.before.id) hold(data.next);
    else if (mine.remember ? data.before.remember || data.next.remember : data.next.remember && !mine.id) {
      hold(data.next);
    }
  };

  return {
    secrets,
    preferences,
    setSecrets: (change) => replace({ ...secrets.peek(), ...change }),
    setPreferences: (change) => prefer({ ...preferences.peek(), ...change }),
    setClient(client) {
      this.setSecrets({ client: client?.secret ? client : undefined });
      this.setPreferences({ client: client?.secret ? undefined : client });
    },
    clear() {
      replace({});
      write("localStorage", key);
      prefer();
    },
  };
}
