// The --config file, with its variables filled in as the editors that write such files would.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import { readServerList, type CommandEntry, type ServerList, type Variables } from "../../server-lists/read.ts";
import { BridgeError, messageOf } from "../../base/errors.ts";

const REASONS: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

function readText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new BridgeError("bad-input", `Cannot read ${file}: ${reason}.`);
  }
}

function variablesFor(workspace: string): Variables {
  const known = new Map([
    ["workspaceFolder", workspace],
    ["workspaceFolderBasename", basename(workspace)],
    ["userHome", homedir()],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  // VS Code would ask for `${input:api-key}`. Here it comes from API_KEY.
  const environmentName = (name: string): string =>
    name.startsWith("input:")
      ? name.slice("input:".length).replace(/\W/g, "_").toUpperCase()
      : name.replace(/^env:/, "");
  return (name) => known.get(name) ?? process.env[environmentName(name)];
}

/** Some files put the whole command line in `command`. A program whose path has spaces in it is left alone. */
function splitLine({ command, args }: CommandEntry, cwd: string): Pick<CommandEntry, "command" | "args"> {
  if (args.length > 0 || existsSync(resolve(cwd, command))) return { command, args };
  const words = [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  return { command: words[0] ?? command, args: words.slice(1) };
}

export function readConfig(file: string): ServerList {
  const folder = dirname(resolve(file));
  const workspace = /^\.(?:vscode|cursor)$/.test(basename(folder)) ? dirname(folder) : folder;
  const text = readText(file);
  let list: ServerList;
  try {
    list = readServerList(text, variablesFor(workspace));
  } catch (error) {
    throw new BridgeError("bad-input", `${file}: ${messageOf(error)}`);
  }
  const commands = list.commands.flatMap(({ envFile, ...entry }) => {
    try {
      const fromFile = envFile ? (parseEnv(readText(resolve(workspace, envFile))) as Record<string, string>) : {};
      const cwd = resolve(workspace, entry.cwd ?? ".");
      return [{ ...entry, ...splitLine(entry, cwd), env: { ...fromFile, ...entry.env }, cwd }];
    } catch (error) {
      list.notes.push(`${entry.name ?? entry.command} is left out: ${messageOf(error)}`);
      return [];
    }
  });
  return { ...list, commands };
}
