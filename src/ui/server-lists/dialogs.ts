// Bringing a server list in from another client, and writing one out for it.
import { computed, signal } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { readServerList, type RemoteEntry } from "../../server-lists/read.ts";
import { LIST_FORMATS, writeServerList, type ListedServer, type ListFormat } from "../../server-lists/write.ts";
import { DEMO_URL, isStdio } from "../../app/servers.ts";
import { messageOf } from "../../base/errors.ts";
import { addressParts, shownAddress } from "../../secrets/address.ts";
import { clip, count } from "../../base/text.ts";
import { badge, button, checkbox, codeBlock, emptyState, labelled, notice, segmented } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el, swap, when, type Child } from "../kit/dom.ts";
import { copyButton, download, openFileButton } from "../kit/transfer.ts";
import type { Context } from "../shell/navigation.ts";
import { addListed } from "./add-servers.ts";

const MAX_IMPORTED = 200;
const MAX_NOTES = 20;
const EXAMPLE = '{\n  "mcpServers": {\n    "example": { "url": "https://example.com/mcp" }\n  }\n}';

interface Preview {
  servers: RemoteEntry[];
  notes: string[];
  error?: string;
}

function preview(text: string): Preview {
  try {
    const { remote, commands, notes } = text.trim() ? readServerList(text) : { remote: [], commands: [], notes: [] };
    if (remote.length > MAX_IMPORTED)
      throw new Error(`That is ${count(remote.length, "server")}. Import at most ${MAX_IMPORTED} at a time.`);
    const advice = "runs as a command, which only the launcher can start: give it this file with --config.";
    const local = commands.map(({ name, command }) => `${name ?? command} ${advice}`);
    const empty = text.trim() && remote.length + local.length + notes.length === 0;
    return { servers: remote, notes: empty ? ["The list is empty."] : [...local, ...notes] };
  } catch (error) {
    return { servers: [], notes: [], error: messageOf(error) };
  }
}

function previewView({ servers, notes, error }: Preview): Child {
  const row = ({ name, url, headers }: RemoteEntry): HTMLElement =>
    el(
      "li",
      {},
      el("strong", { class: "ellipsis" }, name),
      el("span", { class: "grow mono soft" }, shownAddress(url)),
      headers && badge(count(Object.keys(headers).length, "header"), "accent", "Kept for this tab, as credentials"),
    );
  const more = notes.length > MAX_NOTES ? [`And ${notes.length - MAX_NOTES} more.`] : [];
  return [
    error ? notice("bad", error) : null,
    servers.length > 0 && el("ul", { class: "server-list-preview", "aria-label": "Servers found" }, servers.map(row)),
    notes.length > 0 && notice("warn", [...notes.slice(0, MAX_NOTES), ...more].join("\n")),
  ];
}

export function showImport(add: (servers: RemoteEntry[]) => void): Promise<void> {
  const text = signal("");
  const found = computed(() => preview(text.value));
  return showDialog({
    title: "Import servers",
    body: (close) => [
      labelled(
        "Server list",
        el("textarea", {
          class: "mono",
          rows: 9,
          spellcheck: "false",
          placeholder: EXAMPLE,
          value: text,
          oninput: (event) => (text.value = event.currentTarget.value),
        }),
        "Paste the MCP settings of Claude, Cursor or VS Code, or any part that holds a server.",
      ),
      swap(() => found.value, previewView),
      dialogActions(
        openFileButton("Open a file", ".json,.jsonc,.txt", (content) => (text.value = content)),
        el("span", { class: "grow" }),
        button("Cancel", () => close()),
        button(
          "Import",
          () => {
            close();
            add(found.value.servers);
          },
          { class: "primary", disabled: () => found.value.servers.length === 0 },
        ),
      ),
    ],
  });
}

export function importAll(context: Context): Promise<void> {
  return showImport((servers) => addListed(context, servers));
}

/** The person's choice of the parts of addresses that exports keep. */
export interface KeptParts {
  of(url: string): readonly string[];
  set(url: string, ids: string[]): void;
}

function partChoices({ url, name: server }: ListedServer, kept: KeptParts): Child {
  return addressParts(url).map(({ id, name, text, looksLikeKey }) => {
    const shown = looksLikeKey ? `${text.slice(0, 3)}… (looks like a key)` : clip(text, 40);
    const toggle = (checked: boolean): void => {
      const others = kept.of(url).filter((other) => other !== id);
      kept.set(url, checked ? [...others, id] : others);
    };
    return checkbox(`Keep ${name ? `${name}=` : "/"}${shown} in ${server}`, () => kept.of(url).includes(id), toggle);
  });
}

export function showExport(servers: ListedServer[], kept: KeptParts): Promise<void> {
  // These addresses mean nothing outside this page and its launcher.
  const portable = servers.filter(({ url }) => url !== DEMO_URL && !isStdio(url));
  const why =
    "The demo server lives in this page, and a stdio server is started by the launcher, so neither has an address that another client could use.";
  if (portable.length === 0) {
    return showDialog({
      title: "Export servers",
      body: (close) => [emptyState("No remote servers to export", why), dialogActions(button("Close", () => close()))],
    });
  }
  const format = signal<ListFormat>("Claude Code");
  const written = computed(() =>
    writeServerList(
      portable.map((server) => ({ ...server, kept: kept.of(server.url) })),
      format.value,
    ),
  );
  const keepsAny = (): boolean =>
    portable.some(({ url }) => addressParts(url).some(({ id }) => kept.of(url).includes(id)));
  const holds = (): string =>
    keepsAny()
      ? "It holds no headers. What you keep is in it, and in the logs and their exports too, so keep no key."
      : "It holds no headers, query values or keys in paths.";
  const file = (): string => LIST_FORMATS[format.value].file;
  const leftOut = servers.length - portable.length;
  return showDialog({
    title: "Export servers",
    body: (close) => [
      el("div", {}, segmented("Format", Object.keys(LIST_FORMATS) as ListFormat[], format)),
      codeBlock(() => written.value.text),
      el("p", { class: "soft" }, "Save it as ", el("code", {}, file), ". ", holds),
      when(
        () => written.value.variables.join(", "),
        (names) =>
          notice(
            "warn",
            `Parts of URLs that may be keys were replaced. Set these environment variables to them: ${names}`,
          ),
      ),
      el(
        "div",
        { class: "stack tight" },
        portable.map((server) => partChoices(server, kept)),
      ),
      leftOut > 0 && notice("warn", `Left out: ${count(leftOut, "server")}. ${why}`),
      dialogActions(
        copyButton("Copy", () => written.value.text),
        el("span", { class: "grow" }),
        button("Close", () => close()),
        button("Download", () => download("mcp.json", written.value.text, "application/json"), { class: "primary" }),
      ),
    ],
  });
}

/** What the person keeps here is part of the server's policy, and so holds for every export. */
export function exportAll(app: App): Promise<void> {
  const servers = app.bridge.servers.peek();
  const serverAt = (url: string): RemoteServer => servers.find(({ id }) => id === url)!;
  return showExport(
    servers.map(({ id, alias }) => ({ url: id, name: alias.peek() })),
    {
      of: (url) => serverAt(url).policy.value.notSecret ?? [],
      set: (url, ids) => app.setPolicy(serverAt(url), undefined, "notSecret", ids),
    },
  );
}
