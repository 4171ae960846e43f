// What about a server will trouble clients and agents. It calls no tool.
import { nextTask } from "../base/async.ts";
import { qualifiedName } from "../base/names.ts";
import type { Tool } from "../base/protocol.ts";
import { count } from "../base/text.ts";
import type { RemoteServer } from "../bridge/remote-server.ts";
import { corsHeadersFor } from "../mcp/diagnose.ts";
import { headerParameters } from "../mcp/headers.ts";
import { LIST_KINDS } from "../mcp/lists.ts";
import { refusedHeaders } from "../mcp/operations.ts";
import { pooledProperties } from "../schema/flatten.ts";
import { alternatives } from "../schema/read.ts";
import type { Validate } from "../schema/verdict.ts";
import { exportedAddress } from "../bridge/tool-secrets.ts";
import { toolTokens } from "../bridge/tool-cost.ts";

const COSTLY_TOKENS = 1000;
const TOOLS_AT_ONCE = 50;

export interface Finding {
  level: "error" | "warning" | "note";
  topic: "CORS" | "Protocol" | "Schemas" | "Names" | "Descriptions" | "Annotations" | "Cost";
  text: string;
  /** The tools that it is about. */
  tools?: string[];
}

export interface Report {
  url: string;
  protocolVersion?: string;
  findings: Finding[];
  /** Dearest first. */
  costs: { name: string; tokens: number }[];
}

type Rule = [level: Finding["level"], topic: Finding["topic"], text: string, applies: (tool: Tool) => boolean];

const RULES: Rule[] = [
  [
    "error",
    "Names",
    "WebMCP refuses these names: it takes up to 128 ASCII letters, digits, _, - and dots. Gangway renames them",
    ({ name }) => !/^[\w.-]{1,128}$/.test(name),
  ],
  [
    "note",
    "Names",
    "With a server's prefix, these names hold a dot or pass 64 characters, which some model APIs refuse",
    ({ name }) => /^[\w.-]{1,128}$/.test(name) && qualifiedName("server", name) !== `server__${name}`,
  ],
  [
    "error",
    "Descriptions",
    "No description. Agents must guess what these do, and WebMCP refuses them as they are",
    ({ description }) => !description?.trim(),
  ],
  [
    "note",
    "Descriptions",
    "Some arguments have no description",
    ({ inputSchema }) =>
      [...pooledProperties(inputSchema).values()].some(
        (property) => !alternatives(property, inputSchema).some(({ description }) => description),
      ),
  ],
  [
    "warning",
    "Annotations",
    "No readOnlyHint or destructiveHint, so clients must treat these as destructive, and cannot cache them",
    ({ annotations }) => annotations?.readOnlyHint === undefined && annotations?.destructiveHint === undefined,
  ],
  [
    "warning",
    "Annotations",
    "Marked both read-only and destructive",
    ({ annotations }) => annotations?.readOnlyHint === true && annotations.destructiveHint === true,
  ],
  [
    "note",
    "Cost",
    `Each of these takes over ${count(COSTLY_TOKENS, "token")} of an agent's context`,
    (tool) => toolTokens(tool) > COSTLY_TOKENS,
  ],
];

async function checkCors(server: RemoteServer, tools: readonly Tool[], origin: string): Promise<Finding[]> {
  const { options, relayed, connection } = server;
  if (options.stdio || options.fetch) return [];
  if (relayed.peek())
    return [
      {
        level: "error",
        topic: "CORS",
        text: `Web pages reach it only through a relay. It should send:\n${corsHeadersFor(origin)}`,
      },
    ];
  if (connection.info.peek()?.era !== "stateless") return [];
  const refused = await refusedHeaders(connection, [
    "mcp-name",
    ...tools.flatMap(({ inputSchema }) => [...headerParameters(inputSchema).keys()]),
  ]);
  return refused.length > 0
    ? [
        {
          level: "error",
          topic: "CORS",
          text: `Calls from web pages fail, because Access-Control-Allow-Headers lacks ${refused.join(", ")}`,
        },
      ]
    : [];
}

async function checkSchemas(tool: Tool, validate: Validate): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const key of ["inputSchema", "outputSchema"] as const) {
    // A copy, so that the validator does not keep thousands of compiled schemas.
    const verdict = tool[key] && (await validate({ ...tool[key] }, {}));
    if (verdict?.status === "not-checked")
      findings.push({
        level: "error",
        topic: "Schemas",
        text: `The ${key} does not compile: ${verdict.reason}`,
        tools: [tool.name],
      });
  }
  return findings;
}

/** `origin` is that of the page which the server should let in. */
export async function checkServer(server: RemoteServer, validate: Validate, origin: string): Promise<Report> {
  const { connection } = server;
  await connection.refresh(...LIST_KINDS);
  const tools = connection.lists.tools.items.peek();
  const info = connection.info.peek();
  const protocol = [
    ...Object.values(connection.lists).flatMap(({ error }) => error.peek()?.message ?? []),
    ...connection.warnings.peek(),
  ];
  if (info?.era === "sse") protocol.push("It uses the HTTP+SSE transport, which has been deprecated since 2025-03-26.");
  const findings: Finding[] = [
    ...(await checkCors(server, tools, origin)),
    ...protocol.map((text): Finding => ({
      level: "warning",
      topic: text.includes("Access-Control") ? "CORS" : "Protocol",
      text,
    })),
  ];
  for (let start = 0; start < tools.length; start += TOOLS_AT_ONCE) {
    findings.push(
      ...(
        await Promise.all(tools.slice(start, start + TOOLS_AT_ONCE).map((tool) => checkSchemas(tool, validate)))
      ).flat(),
    );
  }
  for (const [level, topic, text, applies] of RULES) {
    const names = tools.filter(applies).map(({ name }) => name);
    if (names.length > 0) findings.push({ level, topic, text, tools: names });
    await nextTask();
  }
  const rank = ({ level }: Finding): number => ["error", "warning", "note"].indexOf(level);
  return {
    url: exportedAddress(server),
    protocolVersion: info?.protocolVersion,
    findings: server.secrets.mask(findings.sort((one, other) => rank(one) - rank(other))),
    costs: tools
      .map((tool) => ({ name: tool.name, tokens: toolTokens(tool) }))
      .sort((one, other) => other.tokens - one.tokens),
  };
}

export function summaryOf({ findings, costs }: Report): string {
  const levels = (["error", "warning", "note"] as const).map((level) =>
    count(findings.filter((finding) => finding.level === level).length, level),
  );
  return `${levels.join(", ")}. ${count(costs.length, "tool")}, about ${count(
    costs.reduce((sum, { tokens }) => sum + tokens, 0),
    "token",
  )} in all.`;
}

export function toMarkdown(report: Report): string {
  // What the server wrote must not become a link, an image or HTML where the report is pasted.
  const plain = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|!&~@]|:(?=\/\/)/g, "\\$&");
  return [
    `# Check of ${plain(report.url)}`,
    "",
    `Protocol version ${report.protocolVersion}. ${summaryOf(report)}`,
    "",
    ...report.findings.map(
      ({ level, topic, text, tools }) =>
        `- **${topic}** (${level}): ${plain(text)}${tools ? `: ${tools.map(plain).join(", ")}` : ""}`,
    ),
    "",
    "| Tool | Estimated tokens |",
    "| --- | ---: |",
    ...report.costs.map(({ name, tokens }) => `| ${plain(name)} | ${tokens} |`),
    "",
  ].join("\n");
}
