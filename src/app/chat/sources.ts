// Servers' prompts and resources, as things to put in a message.
import type { ContentBlock } from "../../base/protocol.ts";
import type { Bridge } from "../../bridge/bridge.ts";
import { textResult } from "../../bridge/call.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { contentText, resultText } from "../../chat/prompt/content-text.ts";
import type { Attachment, Request } from "../../chat/turn.ts";
import { getPrompt, readResource } from "../../mcp/operations.ts";
import { promptArguments } from "../../schema/prompt-arguments.ts";
import { expandTemplate, templateVariables } from "../../schema/uri-template.ts";

export interface Parameter {
  name: string;
  description?: string;
  required?: boolean;
}

export interface Source {
  key: string;
  name: string;
  /** The server's alias. */
  server: string;
  description?: string;
  parameters: Parameter[];
  /** What it adds to the message. */
  read: (values: Record<string, string>, signal: AbortSignal) => Promise<Request>;
}

/** A model sees a server's text only as it would see a tool's result: without credentials, and redacted. */
async function redacted(bridge: Bridge, server: RemoteServer, text: string): Promise<string> {
  return text && resultText(await bridge.shapeFrom(server, textResult(text)));
}

function offeredServers({ servers, catalogue }: Bridge): RemoteServer[] {
  return servers.value.filter((server) => catalogue.isOffered(server) && server.policy.value.consent !== "block");
}

export function promptSources(bridge: Bridge): Source[] {
  return offeredServers(bridge).flatMap((server) =>
    server.connection.lists.prompts.items.value.map((prompt): Source => {
      const { name, title, description } = prompt;
      const attach = async (block: ContentBlock): Promise<Attachment> => ({
        label: (block.type === "resource" && block.resource?.uri) || `${block.type} from ${name}`,
        text: await redacted(bridge, server, contentText(block)),
      });
      return {
        key: `${server.id} ${name}`,
        name,
        server: server.alias.value,
        description: description ?? title,
        parameters: promptArguments(prompt),
        async read(values, signal) {
          const { messages } = await getPrompt(server.connection, name, values, { signal });
          const said = messages.flatMap(({ role, content }) =>
            content.type === "text" ? (role === "assistant" ? `Assistant: ${content.text}` : content.text) : [],
          );
          const others = messages.map(({ content }) => content).filter(({ type }) => type !== "text");
          return {
            text: await redacted(bridge, server, said.join("\n\n")),
            attachments: await Promise.all(others.map(attach)),
          };
        },
      };
    }),
  );
}

export function resourceSources(bridge: Bridge): Source[] {
  return offeredServers(bridge).flatMap((server) => {
    const { resources, resourceTemplates } = server.connection.lists;
    return [...resources.items.value, ...resourceTemplates.items.value].map((item): Source => {
      const isTemplate = "uriTemplate" in item;
      const address = isTemplate ? item.uriTemplate : item.uri;
      return {
        key: `${server.id} ${address}`,
        name: item.name || address,
        server: server.alias.value,
        description: address,
        parameters: isTemplate ? templateVariables(address) : [],
        async read(values, signal) {
          const uri = isTemplate ? expandTemplate(address, values) : address;
          const { contents } = await readResource(server.connection, uri, { signal });
          if (!contents.some((part) => "text" in part))
            throw new Error("It holds no text, and the chat reads only text.");
          const text = await redacted(bridge, server, contents.map(contentText).join("\n"));
          return { text: "", attachments: [{ label: server.scrub(uri), text }] };
        },
      };
    });
  });
}
