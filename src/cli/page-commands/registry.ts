import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { BridgeError } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Entry } from "../../pages/registry/entry.ts";
import { Registry } from "../../pages/registry/registry.ts";
import { COMMON_OPTIONS, readNumber, REGISTRY_HELP } from "./options.ts";
import { plain, printJson, toolLines } from "./print.ts";

const HELP = `Usage: gangway registry list [SITE]
       gangway registry search WORDS…
       gangway registry forget SITE… | --all

The registry holds every tool that probe and serve have seen.
SITE is a site's name, a host, a page's URL or file, or one tool's id.

  --json               Print JSON, with each tool's id and input schema
  --limit N            How many matches to print (default: 10)
${REGISTRY_HELP}`;

const OPTIONS = {
  ...COMMON_OPTIONS,
  json: { type: "boolean" },
  all: { type: "boolean" },
  limit: { type: "string" },
} as const;

function printEntries(entries: Entry[], whenEmpty: string): void {
  const lines = entries.map((entry, index) => {
    const heading =
      entry.url === entries[index - 1]?.url ? "" : `${index > 0 ? "\n" : ""}${entry.site}  ${entry.url}\n`;
    return heading + toolLines(entry, `(${count(entry.useCount, "use")}, last seen ${entry.lastSeen.slice(0, 10)})`);
  });
  console.log(plain(lines.join("\n")) || whenEmpty);
}

export async function registry(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  if (values.help) return console.log(HELP);
  const [action, ...rest] = positionals;
  const isComplete =
    action === "list" ||
    (action === "search" && rest.length > 0) ||
    (action === "forget" && rest.length > 0 !== Boolean(values.all));
  if (!isComplete) throw new BridgeError("bad-input", HELP.split("\n\n")[0] ?? "");

  const store = await Registry.open(values.registry);
  const entriesOf = (site: string): Entry[] => [
    ...store.list(site),
    ...(existsSync(site) ? store.list(pathToFileURL(site).href) : []),
  ];
  const entries =
    action === "search"
      ? store.search(rest.join(" "), readNumber("limit", values.limit, 1, 10_000) ?? 10)
      : rest.length === 0
        ? store.list()
        : [...new Map(rest.flatMap(entriesOf).map((entry) => [entry.id, entry])).values()];

  if (action === "forget") {
    if (entries.length === 0 && !values.all)
      throw new BridgeError("unknown-tool", `The registry has nothing from ${rest.join(" or ")}.`);
    store.forget(entries);
    console.log(`Forgot ${count(entries.length, "tool")}.`);
  } else if (values.json) printJson(entries);
  else
    printEntries(
      entries,
      rest.length > 0 ? "Nothing matches." : "The registry is empty. It fills as you probe and serve pages.",
    );
}
