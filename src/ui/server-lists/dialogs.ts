// Bringing a server list in from another client, and writing one out for it.
import { computed, signal } from "@preact/signals-core";
import { readServerList, type RemoteEntry } from "../../server-lists/read.ts";
import { LIST_FORMATS, writeServerList, type ListFormat } from "../../server-lists/write.ts";
import { DEMO_URL } from "../../app/servers.ts";
import { messageOf } from "../../base/errors.ts";
import { maskUrl } from "../../secrets/names.ts";
import { count } from "../../base/text.ts";
import { badge, button, codeBlock, emptyState, labelled, notice, segmented } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el, swap, when, type Child } from "../kit/dom.ts";
import { copyButton, download, openFileButton } from "../kit/transfer.ts";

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
      el("span", { class: "grow mono soft" }, maskUrl(url)),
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

export function showExport(servers: { url: string; name: string }[]): Promise<void> {
  // These addresses mean nothing outside this page and its launcher.
  const portable = servers.filter(({ url }) => url !== DEMO_URL && !url.startsWith(`${location.origin}/stdio/`));
  const why =
    "The demo server lives in this page, and a stdio server is started by the launcher, so neither has an address that another client could use.";
  if (portable.length === 0) {
    return showDialog({
      title: "Export servers",
      body: (close) => [emptyState("No remote servers to export", why), dialogActions(button("Close", () => close()))],
    });
  }
  const format = signal<ListFormat>("Claude Code");
  const written = computed(() => writeServerList(portable, format.value));
  const file = (): string => LIST_FORMATS[format.value].file;
  const leftOut = servers.length - portable.length;
  return showDialog({
    title: "Export servers",
    body: (close) => [
      el("div", {}, segmented("Format", Object.keys(LIST_FORMATS) as ListFormat[], format)),
      codeBlock(() => written.value.text),
      el("p", { class: "soft" }, "Save it as ", el("code", {}, file), ". It holds no credentials."),
      when(
        () => written.value.variables.join(", "),
        (names) => notice("warn", `Keys in URLs were replaced. Set these environment variables to them: ${names}`),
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
