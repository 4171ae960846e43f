import type { ReplyHead } from "../../relay/protocol.ts";

/** What a remote or a stdio server answers to a relayed request. */
export interface RelayedResponse extends ReplyHead {
  body?: AsyncIterable<Buffer | string> | string[];
}
