// A token, key or password for one server, and any further headers.
import { computed, signal } from "@preact/signals-core";
import { headersFor } from "../../auth/credentials.ts";
import type { Credentials, ServerAuth } from "../../auth/types.ts";
import { BridgeError } from "../../base/errors.ts";
import { jsonEqual } from "../../base/json.ts";
import { isLocalHost } from "../../base/url.ts";
import { button, labelled, notice, select, textInput } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";
import { saveForm } from "./save-form.ts";

const KINDS = [
  ["bearer", "Bearer token"],
  ["apiKey", "API key in a header"],
  ["basic", "User name and password"],
] as const;

/** Marks a field as a new password, so that the browser never fills in one server's secret for another. */
export const SECRET_INPUT = { type: "password", autocomplete: "new-password" };

interface HeaderRows {
  view: Child;
  read: () => Record<string, string>;
  /** Removes the rows with these lower-case names. */
  drop: (names: string[]) => void;
}

function headerRows(saved: Record<string, string>): HeaderRows {
  const rows = new Map<() => [name: string, value: string], HTMLElement>();
  const list = el("div", { class: "stack tight" });
  const add = (savedName = "", savedValue = ""): HTMLElement => {
    const name = signal(savedName);
    const value = signal(savedValue);
    const read = (): [string, string] => [name.value.trim(), value.value];
    const remove = (): void => {
      rows.delete(read);
      row.remove();
      addButton.focus();
    };
    const first = textInput(name, { "aria-label": "Extra header name", placeholder: "Name" });
    const row = el(
      "div",
      { class: "auth-header-row" },
      first,
      textInput(value, { "aria-label": "Extra header value", placeholder: "Value", ...SECRET_INPUT }),
      button("Remove", remove, { class: "quiet small" }),
    );
    rows.set(read, row);
    list.append(row);
    return first;
  };
  const addButton = button("Add a header", () => add().focus(), { class: "small" });
  for (const [name, value] of Object.entries(saved)) add(name, value);
  return {
    view: el("div", { class: "stack tight" }, list, el("div", {}, addButton)),
    read: () => Object.fromEntries([...rows.keys()].map((read) => read()).filter(([name, value]) => name || value)),
    drop(names) {
      for (const [read, row] of rows) {
        if (!names.includes(read()[0].toLowerCase())) continue;
        rows.delete(read);
        row.remove();
      }
    },
  };
}

/** A server list gives its bearer token as a header. The form shows it as the token. */
function withListedToken(held: Credentials): Credentials {
  const { authorization, ...headers } = held.headers ?? {};
  const listed = authorization?.match(/^bearer +(\S+)$/i)?.[1];
  return listed && !held.apiKey && !held.basic ? { bearer: held.bearer ?? listed, headers } : held;
}

function form(auth: ServerAuth, saved: Credentials, onSave: (entered: Credentials) => void): HTMLElement {
  const kind = signal(KINDS.find(([name]) => saved[name])?.[0] ?? "bearer");
  const bearer = signal(saved.bearer ?? "");
  const header = signal(saved.apiKey?.header ?? "X-API-Key");
  const key = signal(saved.apiKey?.value ?? "");
  const username = signal(saved.basic?.username ?? "");
  const password = signal(saved.basic?.password ?? "");
  const extra = headerRows(saved.headers ?? {});

  const pair = (...fields: Child[]): HTMLElement => el("div", { class: "auth-grid" }, fields);
  const fields = {
    bearer: () => labelled("Token", textInput(bearer, SECRET_INPUT)),
    apiKey: () => pair(labelled("Header name", textInput(header)), labelled("API key", textInput(key, SECRET_INPUT))),
    basic: () =>
      pair(labelled("User name", textInput(username)), labelled("Password", textInput(password, SECRET_INPUT))),
  };
  const save = (): void => {
    const typed: Credentials = {
      bearer: bearer.value.trim() || undefined,
      apiKey: key.value.trim() ? { header: header.value, value: key.value } : undefined,
      basic: username.value || password.value ? { username: username.value, password: password.value } : undefined,
    };
    if (kind.value === "basic" && username.value.includes(":")) {
      throw new BridgeError("bad-input", "Basic authentication cannot carry a user name with a colon in it.");
    }
    const chosen = { [kind.value]: typed[kind.value] };
    extra.drop(Object.keys(headersFor(chosen)));
    onSave({ ...chosen, headers: extra.read() });
  };

  const { protocol, hostname, host } = new URL(auth.url);
  const inClear = protocol === "http:" && !isLocalHost(hostname);
  return saveForm("Save credentials", save, [
    inClear && notice("warn", "This server uses plain http, so others on the way can read what you send."),
    labelled(
      "Kind",
      select(KINDS, kind, (chosen) => (kind.value = chosen)),
      `Sent only to ${host}.`,
    ),
    swap(
      () => kind.value,
      (chosen) => fields[chosen](),
    ),
    extra.view,
  ]);
}

export function credentialsForm(auth: ServerAuth): HTMLElement {
  // Built anew when the credentials are dropped or changed elsewhere, so that no secret outlives them in a field.
  let entered: Credentials | undefined;
  let shown: Credentials | undefined;
  const build = computed(() => {
    const held = auth.credentials.value;
    // A token's renewal in another tab brings an equal copy, which must not cost what is being typed.
    if (!jsonEqual(held, entered)) shown = { ...held };
    entered = held;
    return shown;
  });
  const save = (credentials: Credentials): void => {
    entered = credentials;
    auth.setCredentials(credentials);
  };
  return swap(
    () => build.value,
    () => form(auth, withListedToken(auth.credentials.peek()), save),
  );
}
